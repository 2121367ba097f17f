#pragma once

#include <lafem/precond/ordering/graph.hpp>

namespace lafem::detail::ordering {

enum Side : std::uint8_t { left, right, middle };

/// A side for each vertex, such that no edge joins left and right, these two have about the same weight, and
/// the middle is light. It is found on a coarsened graph, and improved on each finer one (Karypis and Kumar,
/// 1998).
std::vector<Side> find_separator(const Graph& graph);

/// The weight of a somewhat heavier separator, which takes a tenth of the time to find.
Index rough_separator_weight(const Graph& graph);

}  // namespace lafem::detail::ordering
