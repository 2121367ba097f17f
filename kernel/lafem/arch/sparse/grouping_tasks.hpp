// Between CSR and dense blocks.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

/// The length of each row of blocks, if all blocks are full. Notes a row whose length shows that they are
/// not.
struct CountFullBlocks {
  static constexpr const char* name = "group_blocks";
  CsrView a;
  int height;
  int width;
  Index* lengths;
  FirstIndex* ragged;

  LAFEM_HOST_DEVICE void operator()(Index block_row) const {
    const Index length = lengths[block_row] = a.length(block_row * height) / width;
    for (int i = 0; i < height; ++i) {
      if (a.length(block_row * height + i) != length * width) ragged->note(block_row);
    }
  }
};

/// Copies one of those blocks, and notes it if its columns are not those of a full one.
template <class V>
struct CopyFullBlock {
  static constexpr const char* name = "group_blocks";
  BlockCsrView to;
  Column* block_columns;  ///< each block's row at first
  CsrView a;
  FirstIndex* ragged;

  LAFEM_HOST_DEVICE void operator()(Index block) const {
    const Index block_row = block_columns[block];
    const Index row_length = to.blocks.length(block_row) * to.width;
    const Index first = a.offsets[block_row * to.height] + (block - to.blocks.offsets[block_row]) * to.width;
    const Column column = block_columns[block] = a.indices[first] / to.width;
    bool is_full = true;
    V* values = to.block<V>(block);
    for (int i = 0; i < to.height; ++i) {
      const Index k = first + i * row_length;  // its columns rise, so the ends tell
      is_full = is_full && a.indices[k] == column * to.width &&
                a.indices[k + to.width - 1] == (column + 1) * to.width - 1;
      for (int j = 0; j < to.width; ++j) *values++ = a.value<V>(k + j);
    }
    if (!is_full) ragged->note(block_row);
  }
};

/// The blocks that any of their rows has an entry in, by merging those rows.
struct ListBlocks {
  static constexpr const char* name = "block_pattern";
  static constexpr Index grain = 64;
  RowWriter out;
  CsrView a;
  int height;
  int width;
  Index* cursors;  ///< room for one for each row

  LAFEM_HOST_DEVICE void operator()(Index block_row) const {
    const Index first = block_row * height;
    for (Index row = first; row < first + height; ++row) cursors[row] = a.offsets[row];
    out.write(block_row, [&](const auto& take) {
      for (Index passed = 0;;) {
        Index least = a.columns;
        for (Index row = first; row < first + height; ++row) {
          const Index end = a.offsets[row + 1];
          Index k = cursors[row];
          while (k < end && a.indices[k] < passed) ++k;
          if (k < end) least = smaller<Index>(least, a.indices[k]);
          cursors[row] = k;
        }
        if (least == a.columns) return;
        const Index column = static_cast<unsigned>(least) / static_cast<unsigned>(width);
        take(column, 0);
        passed = (column + 1) * width;
      }
    });
  }
};

/// Copies a row into those blocks, with zeros where it has no entry.
template <class V>
struct FillBlockRow {
  static constexpr const char* name = "group_blocks";
  static constexpr Index grain = 256;
  BlockCsrView to;
  CsrView a;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    Index k = a.offsets[row];
    const Index end = a.offsets[row + 1];
    to.each_in(row, [&](Index column, Index place) {
      to.blocks.value<V>(place) = k < end && a.indices[k] == column ? a.value<V>(k++) : V{};
    });
  }
};

/// A block of A^H from the one of A at its place.
template <class V>
struct TransposeBlock {
  static constexpr const char* name = "transpose_blocks";
  BlockCsrView to;
  BlockCsrView a;
  RowOffsets places;

  LAFEM_HOST_DEVICE void operator()(Index block) const {
    const V* const given = a.block<V>(places[block]);
    V* values = to.block<V>(block);
    for (int j = 0; j < a.width; ++j) {
      for (int i = 0; i < a.height; ++i) *values++ = conj(given[i * a.width + j]);
    }
  }
};

}  // namespace lafem::detail::arch
