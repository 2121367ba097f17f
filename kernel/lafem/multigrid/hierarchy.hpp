#pragma once

#include <lafem/multigrid/coarsening.hpp>

namespace lafem::detail {

/// The matrices of all levels, computed in double precision, and the transfers between them. All is
/// collective.
class Hierarchy {
 public:
  explicit Hierarchy(std::shared_ptr<SurveyedMatrix> finest) : levels_{std::move(finest)} {}

  /// Adds levels for as long as the coarsening gives some. The precisions are those that the cycle will
  /// likely have.
  void extend(Coarsening& coarsening, const LevelPrecisions& precisions);

  /// For new values of the finest matrix. The transfers and all patterns stay.
  void refresh();

  /// A level that was made for a narrow precision may have kept no doubles.
  bool can_cycle_in(const LevelPrecisions& precisions) const;

  /// The finest comes first, and each but the last has a transfer below it.
  const std::vector<std::shared_ptr<SurveyedMatrix>>& levels() const { return levels_; }
  Transfer& transfer(std::size_t level) const { return *transfers_[level]; }

 private:
  void free_doubles(std::size_t level);

  std::vector<std::shared_ptr<SurveyedMatrix>> levels_;
  std::vector<std::unique_ptr<Transfer>> transfers_;
};

}  // namespace lafem::detail
