#pragma once

#include <lafem/precond/ordering/graph.hpp>

namespace lafem::detail::ordering {

/// Sorts a few hundred vertices of a graph, so that each has the fewest neighbours once those before it are
/// eliminated (Tinney and Walker, 1967). Their neighbours in the rest of the graph count, but stay.
void sort_by_minimum_degree(const Graph& graph, std::span<Vertex> vertices);

}  // namespace lafem::detail::ordering
