#include <lafem/arch/sparse/index_lists.hpp>

namespace lafem::detail::arch {

Index prefix_sums(const Context& context, const Array<Index>& items) {
  Device& device = *device_of(context);
  const Activity activity(device, "prefix_sums");
  if constexpr (has_cuda) {
    if (!device.is_host()) return cuda::prefix_sums(device, items, items.size());
  }
  items[items.size() - 1] = 0;
  generic::prefix_sums(items, items.size());
  return items[items.size() - 1];
}

IndexArray narrowed(const Context& context, const Array<Index>& indices, Index largest) {
  IndexArray narrow(context, indices.size(), largest);
  for_each(context, indices.size(), CopyIndex{narrow.slots(), {indices.data(), true}});
  return narrow;
}

Groups group_by_key(const Context& context, const Column* keys, Index count, Index extent) {
  Device& device = *device_of(context);
  const Activity activity(device, "group_by_key");
  Groups groups{{context, extent + 1, count}, {context, count, count}};
  if (device.is_host()) generic::group_by_key(groups, keys, count, extent);
  else if constexpr (has_cuda) cuda::group_by_key(device, groups, keys, count, extent);
  return groups;
}

Array<Column> filled_rows(const Context& context, const RowOffsets& offsets, Index rows) {
  const Array<Index> rank(context, rows + 1);
  for_each(context, rows, ListFilledRow{offsets, rank, nullptr});
  Array<Column> list(context, prefix_sums(context, rank));
  if (list.size() > 0) for_each(context, rows, ListFilledRow{offsets, rank, list});
  return list;
}

}  // namespace lafem::detail::arch
