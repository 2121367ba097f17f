// Orderings that keep a factorisation's fill low, on the host.
#pragma once

#include <lafem/arch/sparse/csr_view.hpp>

#include <span>
#include <vector>

namespace lafem::detail {

/// The neighbours of each unknown in the pattern of A + A^T, without itself.
struct AdjacencyGraph {
  /// From the places of a matrix's entries, which count from 1; with `is_triangle`, each pair is listed once.
  AdjacencyGraph(Index size, std::span<const int> rows, std::span<const int> columns, bool is_triangle);

  Index size() const { return std::ssize(offsets) - 1; }
  std::span<const Column> neighbours_of(Index vertex) const {
    return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
  }

  std::vector<Index> offsets;
  std::vector<Column> neighbours;
};

/// About how many unknowns it takes to cut the graph in two: the middle level of a breadth-first search.
Index separator_estimate(const AdjacencyGraph& graph);

/// Each unknown's place in a nested dissection (George, 1973); nothing if there is no METIS to find one.
std::vector<Column> nested_dissection(const AdjacencyGraph& graph);

}  // namespace lafem::detail
