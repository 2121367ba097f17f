// The steps that build one pattern from another.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/product.hpp>

namespace lafem::detail::arch {

/// to_i = i step
struct CountInSteps {
  static constexpr const char* name = "count_in_steps";
  OffsetSlots to;
  Index step;

  LAFEM_HOST_DEVICE void operator()(Index i) const { to.set(i, i * step); }
};

struct DivideIndex {
  static constexpr const char* name = "divide_indices";
  Column* to;
  RowOffsets from;
  Index by;

  LAFEM_HOST_DEVICE void operator()(Index i) const { to[i] = static_cast<Column>(from[i] / by); }
};

/// to_i = list_places(i)
struct LookUpIndex {
  static constexpr const char* name = "look_up_indices";
  OffsetSlots to;
  RowOffsets list;
  RowOffsets places;

  LAFEM_HOST_DEVICE void operator()(Index i) const { to.set(i, list[places[i]]); }
};

struct NoteLength {
  static constexpr const char* name = "longest_row";
  CsrView a;
  int* longest;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    atomic_max(*longest, static_cast<int>(a.length(row)));
  }
};

struct SpreadRowNumber {
  static constexpr const char* name = "row_numbers";
  CsrView a;
  Column* row_of_entry;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k)
      row_of_entry[k] = static_cast<Column>(row);
  }
};

/// Sorts a copy of each element's nodes, and notes whether one repeats.
struct SortElement {
  static constexpr const char* name = "sort_elements";
  const Column* nodes;
  Column* sorted;
  int count;
  FirstIndex* repeats;

  LAFEM_HOST_DEVICE void operator()(Index element) const {
    Column* const own = sorted + element * count;
    for (int i = 0; i < count; ++i) {
      const Column node = nodes[element * count + i];
      int place = i;
      for (; place > 0 && own[place - 1] > node; --place) own[place] = own[place - 1];
      own[place] = node;
      if (place > 0 && own[place - 1] == node) repeats->note(element);
    }
  }
};

/// Builds a pattern in two passes over its rows: the first counts, and the second writes.
struct RowWriter {
  Index* lengths;  ///< in the second pass, offsets
  Column* columns = nullptr;
  OffsetSlots places{};  ///< optional

  /// each(take) calls take(column, place) for the row's entries in order.
  template <class Each>
  LAFEM_HOST_DEVICE void write(Index row, const Each& each) const {
    Index next = columns != nullptr ? lengths[row] : 0;
    each([&](Index column, Index place) {
      if (columns != nullptr) columns[next] = static_cast<Column>(column);
      if (places.data != nullptr) places.set(next, place);
      ++next;
    });
    if (columns == nullptr) lengths[row] = next;
  }
};

/// Row i is row map(i) of A, or with no map row i.
struct ExpandRow {
  static constexpr const char* name = "expand_rows";
  RowWriter out;
  BlockCsrView a;
  RowOffsets map{};

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) { a.each_in(map.data != nullptr ? map[row] : row, take); });
  }
};

struct ExpandBands {
  static constexpr const char* name = "expand_bands";
  RowWriter out;
  BandedView a;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      for (Index k = 0; k < a.bands; ++k) {
        if (row + a.offsets[k] >= 0 && row + a.offsets[k] < a.columns)
          take(row + a.offsets[k], row + k * a.stride);
      }
    });
  }
};

struct UniteRows {
  static constexpr const char* name = "unite_rows";
  RowWriter out;
  CsrView a;
  CsrView b;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      const Index a_end = a.offsets[row + 1];
      const Index b_end = b.offsets[row + 1];
      for (Index k = a.offsets[row], m = b.offsets[row]; k < a_end || m < b_end;) {
        const Index left = k < a_end ? a.indices[k] : a.columns;
        const Index right = m < b_end ? b.indices[m] : a.columns;
        take(smaller(left, right), 0);
        k += left <= right ? 1 : 0;
        m += right <= left ? 1 : 0;
      }
    });
  }
};

struct MarkBands {
  static constexpr const char* name = "find_bands";
  CsrView a;
  int* marks;  ///< by column - row + rows

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k)
      atomic_max(marks[a.indices[k] - row + a.rows], 1);
  }
};

/// The offsets of a matrix, from those of its listed rows.
struct SpreadOffsets {
  static constexpr const char* name = "spread_offsets";
  OffsetSlots all;
  CsrView compact;
  const Column* rows;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    all.set(row, compact.offsets[first_at_least(rows, Index{0}, compact.rows, row)]);
  }
};

struct AddLength {
  static constexpr const char* name = "add_lengths";
  Index* lengths;
  CsrView a;

  LAFEM_HOST_DEVICE void operator()(Index row) const { lengths[row] += a.length(row); }
};

}  // namespace lafem::detail::arch
