#pragma once

#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/transfer.hpp>
#include <lafem/solver/chebyshev.hpp>

#include <deque>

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

/// What a hierarchy needs to know besides the finest matrix.
struct Multigrid {
  MultigridOptions options;
  int block_size;
  bool hermitian;
  double noise;  ///< the relative error of the matrix's entries, summed over a large aggregate
};

/// The precision of each level: the listed ones, of which the last holds for the rest, or else the solver's.
struct LevelPrecisions {
  Precision usual;
  std::vector<Precision> listed;

  Precision of(std::size_t level) const {
    const Precision own = listed.empty() ? usual : listed[smaller(level, listed.size() - 1)];
    return own == Precision::mixed ? usual : own;
  }
};

/// The matrices of all levels, in double precision, and the transfers between them.
class Hierarchy {
 public:
  /// The precisions are those that the cycle will likely have.
  Hierarchy(std::shared_ptr<SurveyedMatrix> finest, Multigrid settings, const LevelPrecisions& precisions);

  /// For new values of the finest matrix. The transfers and all patterns stay.
  void refresh();

  /// SurveyedMatrix::distrust_estimate, for every level.
  bool distrust_estimates();

  /// One cycle, from zero.
  Inverse cycle(const LevelPrecisions& precisions);

  std::vector<LevelSummary> summary(const LevelPrecisions& precisions) const;

 private:
  void add_level(const LocalTransfer& p, const std::optional<LocalTransfer>& r);
  void add_given_levels();
  void add_algebraic_levels(const LevelPrecisions& precisions);
  SplitCsr coarse_matrix(std::size_t level);

  Multigrid settings_;
  std::vector<std::shared_ptr<SurveyedMatrix>> levels_;
  std::deque<Transfer> transfers_;
};

}  // namespace lafem::detail
