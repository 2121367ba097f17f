#pragma once

#include <lafem/analysis/census.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/precond/chebyshev.hpp>
#include <lafem/precond/spectrum.hpp>
#include <lafem/precond/working_matrix.hpp>

namespace lafem::detail {

/// A square matrix with what smoothers need to know of it. All is collective.
struct SurveyedMatrix {
  explicit SurveyedMatrix(WorkingMatrix a);

  /// Takes the values of a matrix with the same pattern.
  template <class Matrix>
  void set_values(Matrix&& a) {
    matrix.set_values(std::forward<Matrix>(a));
    take_survey();
  }

  /// The largest eigenvalue of D^-1 A. The first call estimates it, with products in this precision.
  double largest_eigenvalue(bool hermitian, Precision precision);

  /// Takes a bound in the estimate's place, which is safe but gives a weaker smoother. Returns whether that
  /// is a change.
  bool distrust_estimate();

  Chebyshev smoother(bool hermitian, Precision precision, double ratio, int degree);

  Index rows() const { return matrix.stored().rows.total(); }
  bool has_entries() const { return matrix.has_entries(); }

  /// Whether the diagonal is positive, and no row's magnitudes sum to much more than it, as in matrices of
  /// diffusion. Multigrid suits those even if they are not symmetric, and so do 16-bit values.
  bool is_diffusive() const;

  /// Whether the rows are of like size, as the verdict and the test of symmetry need them.
  bool is_well_scaled() const { return survey.spread() <= like_size; }
  static constexpr double like_size = 16;

  /// Whether each diagonal entry tells the size of its row.
  bool has_telling_diagonal() const {
    return !survey.zero_diagonal.found() && survey.sum_over_diagonal.value() <= like_size;
  }

  /// See usual_row_length(); no row is longer than this unless has_long_rows().
  Index usual_length() const { return usual_row_length(rows(), nonzeros); }
  bool has_long_rows() const { return survey.longest_row > usual_length(); }

  /// Whether the matrix stays in the cache anyway, so that narrow values would gain nothing.
  bool is_small() const;

  /// Whether the rows differ by more than products in float can hold.
  bool exceeds_float() const;

  WorkingMatrix matrix;
  Context context;
  WorkVector inverse_diagonal;

  /// Of all ranks' rows; of a matrix-free operator, of its diagonal alone, if `has_diagonal`.
  arch::RowSurvey survey;
  bool has_diagonal = true;
  Index nonzeros;

 private:
  void take_survey();

  double largest_ = 0;
  double bound_ = 0;  // on it
};

}  // namespace lafem::detail
