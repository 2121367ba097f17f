#pragma once

#include <lafem/runtime/collective.hpp>

#include <memory>

namespace lafem::detail {

/// Consecutive global indices for each rank.
class Ranges {
 public:
  /// Collective.
  Ranges(const Context& context, Index own) : Ranges(starts_of(context, own), own_rank(context)) {}
  Ranges(std::vector<Index> starts, int rank)
      : starts_(std::make_shared<const std::vector<Index>>(std::move(starts))), rank_(rank) {}

  const std::vector<Index>& starts() const { return *starts_; }
  Index first() const { return starts()[rank_]; }
  Index own() const { return starts()[rank_ + 1] - first(); }
  Index total() const { return starts().back(); }

  bool owns(Index index) const { return index >= first() && index < starts()[rank_ + 1]; }
  int owner(Index index) const {
    return static_cast<int>(std::ranges::upper_bound(starts(), index) - starts().begin()) - 1;
  }

  friend bool operator==(const Ranges& a, const Ranges& b) { return a.starts() == b.starts(); }

 private:
  std::shared_ptr<const std::vector<Index>> starts_;
  int rank_;
};

/// Local numbers: first for a rank's own indices, and then for some of others', its ghosts.
struct Numbering {
  Ranges ranges;
  std::vector<Index> ghosts{};  ///< rising

  /// The indices may repeat, and be the rank's own.
  static Numbering covering(const Ranges& ranges, std::vector<Index> indices) {
    std::erase_if(indices, [&](Index index) { return ranges.owns(index); });
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    indices.shrink_to_fit();
    return {ranges, std::move(indices)};
  }

  Index size() const { return ranges.own() + std::ssize(ghosts); }
  Index global(Index local) const {
    return local < ranges.own() ? ranges.first() + local : ghosts[local - ranges.own()];
  }
  Index local(Index global) const {
    return ranges.owns(global) ? global - ranges.first() : ranges.own() + ghost(global);
  }
  Index ghost(Index global) const { return std::ranges::lower_bound(ghosts, global) - ghosts.begin(); }
};

}  // namespace lafem::detail
