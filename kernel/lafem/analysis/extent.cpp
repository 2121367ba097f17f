#include <lafem/analysis/extent.hpp>

namespace lafem::detail {
namespace {

class Search {
 public:
  /// A row with one entry is a constraint's, and leads nowhere.
  Search(const CsrView& a, Index usual_length) : a_(a), levels_(a.rows) {
    for (Index row = 0; row < a.rows; ++row)
      levels_[row] = a.length(row) > 1 && a.length(row) <= usual_length ? unseen : left_out;
  }

  bool is_unseen(Index row) const { return levels_[row] == unseen; }

  /// Visits the unseen rows that can be reached from this one.
  void run_from(Index start) {
    order.assign(1, static_cast<Column>(start));
    fronts_.clear();
    levels_[start] = 0;
    for (std::size_t next = 0; next < order.size(); ++next) {
      const Column row = order[next];
      const Column level = levels_[row];
      bool leads_on = false;
      for (Index k = a_.offsets[row], end = a_.offsets[row + 1]; k < end; ++k) {
        Column& theirs = levels_[a_.indices[k]];
        if (theirs == unseen) order.push_back(a_.indices[k]), theirs = level + 1;
        leads_on = leads_on || theirs == level + 1;
      }
      fronts_.resize(level + 1);
      fronts_[level] += leads_on ? 1 : 0;
    }
  }

  /// Returns the extent of the part that the latest run has visited.
  Extent extent() const { return {fronts_[levels_[order[order.size() / 2]]], std::ssize(fronts_)}; }

  std::vector<Column> order;

 private:
  static constexpr Column unseen = -1;
  static constexpr Column left_out = -2;

  CsrView a_;
  std::vector<Column> levels_;
  std::vector<Index> fronts_;  // on each level, the rows that are coupled to the next
};

Extent extent_on_host(const CsrView& a, Index usual_length) {
  Search first(a, usual_length);
  Extent extent{0, 1};
  Index far_end = -1;
  std::size_t largest = 0;
  for (Index row = 0; row < a.rows; ++row) {
    if (!first.is_unseen(row)) continue;
    first.run_from(row);
    if (first.order.size() > largest)
      std::tie(largest, far_end, extent) = std::tuple(first.order.size(), first.order.back(), first.extent());
  }
  if (far_end < 0) return extent;
  Search second(a, usual_length);
  second.run_from(far_end);
  return 2 * second.order.size() > largest ? second.extent()
                                           : extent;  // a flow's couplings may not lead back
}

}  // namespace

Extent extent_of(const SplitBlocks& a, Index usual_length) {
  const int block_size = a.halo ? 1 : a.own.height;
  const CsrStorage whole = pattern_on_first(a.halo ? a.expanded() : SplitCsr::of(a.own.blocks));
  const Extent extent = broadcast(a.context, extent_on_host(whole.view(), usual_length / block_size));
  return {extent.separator * block_size, extent.depth};
}

}  // namespace lafem::detail
