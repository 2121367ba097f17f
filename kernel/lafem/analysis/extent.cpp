#include <lafem/analysis/extent.hpp>
#include <lafem/arch/sparse/row_prefetch.hpp>

namespace lafem::detail {
namespace {

class Search {
 public:
  /// A row with one entry is a constraint's, and leads nowhere.
  Search(const CsrView& a, Index usual_length) : a_(a), levels_(a.rows), queue_(a.rows + 1) {
    for (Index row = 0; row < a.rows; ++row)
      levels_[row] = a.length(row) > 1 && a.length(row) <= usual_length ? unseen : left_out;
  }

  bool is_unseen(Index row) const { return levels_[row] == unseen; }

  /// Visits the unseen rows that can be reached from this one.
  void run_from(Index start) {
    fronts_.clear();
    levels_[start] = 0;
    queue_[0] = static_cast<Column>(start);
    std::size_t end = 1;
    for (std::size_t next = 0; next < end; ++next) {
      prefetch_rows(a_.offsets, a_.indices, std::span(queue_).subspan(next, end - next));
      const Column row = queue_[next];
      const Column level = levels_[row];
      int leading_on = 0;
      for (Index k = a_.offsets[row], stop = a_.offsets[row + 1]; k < stop; ++k) {  // with no branch
        const Column column = queue_[end] = a_.indices[k];
        const int is_new = levels_[column] == unseen ? 1 : 0;
        end += is_new;
        const Column theirs = levels_[column] += is_new * (level + 1 - unseen);
        leading_on += theirs == level + 1 ? 1 : 0;
      }
      fronts_.resize(level + 1);
      fronts_[level] += leading_on > 0 ? 1 : 0;
    }
    order = std::span(queue_).first(end);
  }

  /// Returns the extent of the part that the latest run has visited.
  Extent extent() const { return {fronts_[levels_[order[order.size() / 2]]], std::ssize(fronts_)}; }

  std::span<const Column> order;  ///< the rows that the latest run has visited

 private:
  static constexpr Column unseen = -1;
  static constexpr Column left_out = -2;

  CsrView a_;
  std::vector<Column> levels_;
  std::vector<Column> queue_;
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
