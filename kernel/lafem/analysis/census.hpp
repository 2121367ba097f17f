// Counts of the rows of some kind, over all ranks. All is collective, and waits.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/global/split_blocks.hpp>

#include <array>

namespace lafem::detail {

/// How many rows have each of the labels 0 to 3. The array holds the rank's own first.
std::array<Index, 4> count_labels(const SplitBlocks& a, const Array<Column>& labels);

/// The global index of what the lowest rank has found among its own rows, or -1.
Index first_of_all(const SplitBlocks& a, const FirstIndex& own);

/// The rows whose flag is 1. The flags have a spare entry at their end, and are used up. It is not
/// collective.
Array<Column> flagged_rows(const Context& context, const Array<Index>& flags);

struct DiagonalSigns {
  Index zeros;
  Index positive;
  Index negative;
};
DiagonalSigns count_signs(const SplitBlocks& a, const VectorView& inverse_diagonal);

/// A row with more entries than this is no node of a mesh, but an unknown that is tied to very many of them.
/// On unstructured meshes the longest rows of high orders have up to 8 times the mean.
inline Index usual_row_length(Index rows, Index nonzeros) {
  return 16 * nonzeros / larger<Index>(rows, 1) + 64;
}

Index count_long_rows(const SplitBlocks& a, Index usual_length);

/// The global index of the first column that holds nothing but zeros, or -1.
Index find_empty_column(const SplitBlocks& a);

}  // namespace lafem::detail
