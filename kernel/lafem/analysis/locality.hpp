// Orders in which coupled unknowns lie near each other, so that a product finds most of x in the cache. All
// of it is in a rank's own rows, and waits.
#pragma once

#include <lafem/arch/sparse/block_matrix.hpp>

namespace lafem::detail {

/// Whether rows that are `stride` apart have few columns near each other's, as after a shuffle.
bool is_scattered(const CsrStorage& a, int stride);

/// The old number of each new vertex. Clusters of a few dozen grow from random seeds, and are ordered in the
/// same way. Unlike a breadth-first search from one end, that takes few rounds, so it suits a GPU.
Array<Column> compact_order(const CsrStorage& graph);

/// The new number of each old one.
Array<Column> inverse_order(const Context& context, const Array<Column>& order);

/// The rows and columns of a square matrix's blocks in this order. A row's time is the square of its length.
BlockMatrix permuted(const BlockMatrix& a, const Array<Column>& order);

}  // namespace lafem::detail
