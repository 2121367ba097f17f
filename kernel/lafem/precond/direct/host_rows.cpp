#include <lafem/precond/direct/host_rows.hpp>

#include <numeric>

namespace lafem::detail {

ordering::Dissection HostRows::dissect_on_first(bool insist) const {
  if (rank_count(context_) == 1) return ordering::dissect({own_.rows, own().offsets, own().indices}, insist);
  std::vector<Index> lengths(own_.rows);
  std::vector<Column> columns;
  columns.reserve(nonzeros());
  each_entry(false, [&](Index row, Index column, const void* /*value*/) {
    ++lengths[row - first_];
    columns.push_back(static_cast<Column>(column));
  });
  lengths = gather_on_first(context_, std::move(lengths));
  columns = gather_on_first(context_, std::move(columns));
  return together(context_, [&] {
    std::vector<Index> offsets(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    return ordering::dissect({std::ssize(lengths), {offsets.data(), true}, columns.data()}, insist);
  });
}

}  // namespace lafem::detail
