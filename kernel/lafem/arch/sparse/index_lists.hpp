// Sums, selections and sorts of lists of indices, from which sparse patterns are built.
#pragma once

#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail {

/// Indices in 32 bits, if the largest allows.
struct IndexArray {
  IndexArray() = default;
  IndexArray(const Context& context, Index size, Index largest)
      : wide(largest > INT32_MAX), buffer(context, size, wide ? 8 : 4) {}

  RowOffsets view() const { return {buffer.data(), wide}; }
  OffsetSlots slots() const { return {buffer.data(), wide}; }

  bool wide = false;
  Buffer buffer;
};

/// The places of a list of keys, ordered by key and then by place.
struct Groups {
  IndexArray offsets;  ///< into `places`: one for each possible key, and one more
  IndexArray places;
};

namespace generic {
void prefix_sums(Index* items, Index count);
void group_by_key(const Groups& groups, const Column* keys, Index count, Index extent);
}  // namespace generic

namespace cuda {
/// Takes the last item for zero, and waits for the sum that replaces it.
Index prefix_sums(Device& device, Index* items, Index count);
void group_by_key(const Queue& queue, const Groups& groups, const Column* keys, Index count, Index extent);
}  // namespace cuda

namespace arch {

struct CopyIndex {
  static constexpr const char* name = "copy_indices";
  OffsetSlots to;
  RowOffsets from;

  LAFEM_HOST_DEVICE void operator()(Index i) const { to.set(i, from[i]); }
};

struct ListFilledRow {
  static constexpr const char* name = "list_rows";
  RowOffsets offsets;
  Index* rank;
  Column* list;  ///< null while counting

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const bool filled = offsets[row + 1] > offsets[row];
    if (list == nullptr) rank[row] = filled ? 1 : 0;
    else if (filled) list[rank[row]] = static_cast<Column>(row);
  }
};

/// Each item becomes the sum of those before it. The last is a spare, and so becomes the total, which is
/// returned. Waits.
Index prefix_sums(const Context& context, const Array<Index>& items);

IndexArray narrowed(const Context& context, const Array<Index>& indices, Index largest);

/// The keys lie in 0 ... extent - 1.
Groups group_by_key(const Context& context, const Column* keys, Index count, Index extent);

/// The rows that are not empty, in rising order. Waits.
Array<Column> filled_rows(const Context& context, const RowOffsets& offsets, Index rows);

}  // namespace arch

}  // namespace lafem::detail
