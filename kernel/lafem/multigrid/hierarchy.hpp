#pragma once

#include <lafem/multigrid/transfer.hpp>
#include <lafem/solver/surveyed_matrix.hpp>

#include <deque>

namespace lafem::detail {

/// What a hierarchy needs to know besides the finest matrix.
struct HierarchySettings {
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

/// The matrices of all levels, computed in double precision, and the transfers between them.
class Hierarchy {
 public:
  /// The precisions are those that the cycle will likely have.
  Hierarchy(std::shared_ptr<SurveyedMatrix> finest, HierarchySettings settings,
            const LevelPrecisions& precisions);

  /// For new values of the finest matrix. The transfers and all patterns stay.
  void refresh();

  /// SurveyedMatrix::distrust_estimate, for every level.
  bool distrust_estimates();

  /// A level that was made for a narrow precision may have kept no doubles.
  bool can_cycle_in(const LevelPrecisions& precisions) const;

  /// One cycle, from zero.
  Inverse cycle(const LevelPrecisions& precisions);

  std::vector<LevelSummary> summary(const LevelPrecisions& precisions) const;

 private:
  void add_level(const LocalTransfer& p, const std::optional<LocalTransfer>& r);
  void add_given_levels();
  void add_algebraic_levels(const LevelPrecisions& precisions);
  SplitCsr coarse_matrix(std::size_t level);

  HierarchySettings settings_;
  std::vector<std::shared_ptr<SurveyedMatrix>> levels_;
  std::deque<Transfer> transfers_;
};

}  // namespace lafem::detail
