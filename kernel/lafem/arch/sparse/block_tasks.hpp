// Copying a block of a matrix.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// Counts a row's entries in a range of columns.
struct ListColumnRange {
  static constexpr const char* name = "split_rows";
  Index* lengths;
  CsrView a;
  Index first_row;
  Index first_column;
  Index end_column;

  LAFEM_HOST_DEVICE Index begin(Index row) const { return bound(row, first_column); }
  LAFEM_HOST_DEVICE void operator()(Index row) const { lengths[row] = bound(row, end_column) - begin(row); }

 private:
  LAFEM_HOST_DEVICE Index bound(Index row, Index column) const {
    const Index begin = a.offsets[first_row + row];
    const Index end = a.offsets[first_row + row + 1];
    if (column == 0 || begin == end) return begin;
    return a.indices[end - 1] < column ? end : first_at_least(a.indices, begin, end, column);
  }
};

template <class V>
struct CopyColumnRange {
  static constexpr const char* name = "split_rows";
  ListColumnRange range;
  CsrView part;
  Column* columns;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = part.offsets[row], end = part.offsets[row + 1], from = range.begin(row); k < end;
         ++k, ++from) {
      columns[k] = static_cast<Column>(range.a.indices[from] - range.first_column);
      part.value<V>(k) = range.a.value<V>(from);
    }
  }
};

}  // namespace lafem::detail::arch
