#pragma once

#include <lafem/scalar/format.hpp>

#include <cstdint>

namespace lafem::detail {

using Column = std::int32_t;

/// The most columns that a local sparse matrix can have.
inline constexpr Index max_columns = INT32_MAX;

/// Row offsets of 32 or 64 bits.
struct RowOffsets {
  const void* data;
  bool wide;

  LAFEM_HOST_DEVICE Index operator[](Index row) const {
    return wide ? static_cast<const std::int64_t*>(data)[row] : static_cast<const std::int32_t*>(data)[row];
  }
  Index entry_bytes() const { return wide ? 8 : 4; }
};

/// The same, to be written.
struct OffsetSlots {
  void* data;
  bool wide;

  LAFEM_HOST_DEVICE void set(Index row, Index offset) const {
    if (wide) static_cast<std::int64_t*>(data)[row] = offset;
    else static_cast<std::int32_t*>(data)[row] = static_cast<std::int32_t>(offset);
  }
};

/// The first of the places begin ... end - 1 in a rising list that holds at least `value`; else `end`.
template <class Rising, class Place>
LAFEM_HOST_DEVICE Place first_at_least(const Rising& list, Place begin, Place end, Index value) {
  while (begin < end) {
    const Place middle = begin + (end - begin) / 2;
    if (list[middle] < value) begin = middle + 1;
    else end = middle;
  }
  return begin;
}

/// A matrix in compressed sparse rows as Arch sees it. Columns rise strictly within a row.
struct CsrView {
  Index rows;
  Index columns;
  Index nonzeros;
  RowOffsets offsets;
  const Column* indices;
  void* values;
  Format format;

  LAFEM_HOST_DEVICE Index length(Index row) const { return offsets[row + 1] - offsets[row]; }

  /// Rounded up.
  Index mean_length() const { return divide_up(nonzeros, larger<Index>(rows, 1)); }

  /// The place of an entry, or -1.
  LAFEM_HOST_DEVICE Index find(Index row, Index column) const {
    const Index end = offsets[row + 1];
    const Index k = first_at_least(indices, offsets[row], end, column);
    return k < end && indices[k] == column ? k : -1;
  }

  template <class V>
  LAFEM_HOST_DEVICE V& value(Index k) const {
    return static_cast<V*>(values)[k];
  }

  Index bytes() const {
    return (rows + 1) * offsets.entry_bytes() + nonzeros * (Index{sizeof(Column)} + bytes_of(format));
  }
};

/// A matrix of dense blocks, each stored row by row. With blocks of 1 x 1 it is plain CSR.
struct BlockCsrView {
  CsrView blocks;
  int height = 1;
  int width = height;

  LAFEM_HOST_DEVICE Index rows() const { return blocks.rows * height; }
  LAFEM_HOST_DEVICE Index columns() const { return blocks.columns * width; }
  LAFEM_HOST_DEVICE Index block_row_of(Index row) const {
    return height == 1 ? row : static_cast<unsigned>(row) / static_cast<unsigned>(height);
  }
  LAFEM_HOST_DEVICE Index length(Index row) const { return blocks.length(block_row_of(row)) * width; }

  template <class V>
  LAFEM_HOST_DEVICE V* block(Index k) const {
    return static_cast<V*>(blocks.values) + k * height * width;
  }

  /// Calls visit(column, place among the values) for each entry of a row, from the left.
  template <class Visit>
  LAFEM_HOST_DEVICE void each_in(Index row, const Visit& visit) const {
    const Index block_row = block_row_of(row);
    const Index begin = blocks.offsets[block_row];
    const Index end = blocks.offsets[block_row + 1];
    if (height == 1 && width == 1) {
      for (Index k = begin; k < end; ++k) visit(Index{blocks.indices[k]}, k);
      return;
    }
    for (Index k = begin; k < end; ++k) {
      for (int c = 0; c < width; ++c)
        visit(Index{blocks.indices[k]} * width + c, ((k - block_row) * height + row) * width + c);
    }
  }

  LAFEM_HOST_DEVICE Index find(Index row, Index column) const {
    const Index block_row = block_row_of(row);
    const Index block_column = static_cast<unsigned>(column) / static_cast<unsigned>(width);
    const Index k = blocks.find(block_row, block_column);
    return k < 0 ? -1 : ((k - block_row) * height + row - block_column) * width + column;
  }
};

/// A rank's rows of a square matrix. The columns count through its own unknowns and then through its ghosts.
struct SplitView {
  BlockCsrView own;
  CsrView ghost;  ///< without entries in one process

  LAFEM_HOST_DEVICE Index length(Index row) const {
    return own.length(row) + (ghost.nonzeros > 0 ? ghost.length(row) : 0);
  }

  /// Calls visit(column, reference to the value) for each entry of a row.
  template <class V, class Visit>
  LAFEM_HOST_DEVICE void each_in(Index row, const Visit& visit) const {
    own.each_in(row, [&](Index column, Index k) { visit(column, own.blocks.value<V>(k)); });
    if (ghost.nonzeros == 0) return;
    for (Index k = ghost.offsets[row], end = ghost.offsets[row + 1]; k < end; ++k)
      visit(own.columns() + ghost.indices[k], ghost.value<V>(k));
  }

  /// A vector's entry for a column.
  template <class V>
  LAFEM_HOST_DEVICE V entry(Index column, const V* x, const V* ghosts) const {
    return column < own.columns() ? x[column] : ghosts[column - own.columns()];
  }
};

}  // namespace lafem::detail
