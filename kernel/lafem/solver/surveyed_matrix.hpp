#pragma once

#include <lafem/arch/sparse/survey.hpp>
#include <lafem/solver/chebyshev.hpp>
#include <lafem/solver/working_matrix.hpp>

namespace lafem::detail {

/// A square matrix with what smoothers need to know of it.
struct SurveyedMatrix {
  SurveyedMatrix(SplitCsr a, bool may_stay_csr);

  /// On the same pattern.
  void set_values(SplitCsr a);

  /// Of D^-1 A. The first call estimates it, with products in this precision.
  double largest_eigenvalue(bool hermitian, Precision precision);

  /// Takes Gershgorin's bound in its place, which is safe but gives a weaker smoother. Returns whether that
  /// is a change.
  bool distrust_estimate();

  Chebyshev smoother(bool hermitian, Precision precision, double ratio, int degree);

  Index rows() const { return matrix.split().rows.total(); }

  WorkingMatrix matrix;
  WorkVector inverse_diagonal;
  arch::RowSurvey survey;  ///< of all ranks' rows
  Index nonzeros;

 private:
  double bound() const { return larger(survey.sum_over_diagonal.value(), 1.0); }

  double largest_ = 0;
};

}  // namespace lafem::detail
