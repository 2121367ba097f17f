#include <lafem/multigrid/hierarchy.hpp>

namespace lafem::detail {

void Hierarchy::extend(Coarsening& coarsening, const LevelPrecisions& precisions) {
  for (std::size_t level = transfers_.size();; ++level) {
    std::unique_ptr<Transfer> transfer =
        coarsening.coarsen(*levels_[level], static_cast<int>(level), precisions.of(level));
    if (!transfer) return;
    const CsrStorage& fine = levels_[level]->matrix.stored().own.blocks;
    release_temporaries(fine);
    levels_.push_back(transfer->coarse_level(*levels_[level]));
    transfers_.push_back(std::move(transfer));
    free_doubles(level);
    release_temporaries(fine);
  }
}

void Hierarchy::refresh() {
  for (std::size_t level = 0; level < transfers_.size(); ++level) {
    transfers_[level]->refresh(*levels_[level + 1], *levels_[level]);
    free_doubles(level);
  }
}

/// The Galerkin product is the last use of a narrow level's doubles. The finest level's are the user's.
void Hierarchy::free_doubles(std::size_t level) {
  if (level > 0 && transfers_[level]->is_narrow()) levels_[level]->matrix.round_to_single();
}

bool Hierarchy::can_cycle_in(const LevelPrecisions& precisions) const {
  for (std::size_t level = 0; level < transfers_.size(); ++level) {
    if (transfers_[level]->is_narrow() && precisions.of(level) == Precision::full) return false;
  }
  return true;
}

}  // namespace lafem::detail
