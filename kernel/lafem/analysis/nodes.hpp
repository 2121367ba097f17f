#pragma once

#include <lafem/analysis/facts.hpp>
#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

/// Which unknowns share a node. A node lies within one rank.
struct Nodes {
  int size = 1;
  NodeOrder order = NodeOrder::by_node;

  // Only if the order is another than by node: this rank's nodes, and each unknown's node and component.
  Index count = 0;
  Array<Column> of_unknown{};
  Array<Column> components{};

  bool are_adjacent() const { return order == NodeOrder::by_node; }

  /// Each unknown's component, in any order. The size is above 1.
  Array<Column> components_of(const SplitBlocks& a) const;
};

/// Finds nodes of up to 8 unknowns that are coupled to each other, in a matrix in double precision. One that
/// is `diffusive` has to show more evidence, since scalar multigrid suits it. Collective.
Nodes find_nodes(const SplitCsr& a, bool diffusive);

/// The same, but only whole nodes in one of the two regular orders. It reads no more than a sample of the
/// rows.
Nodes find_even_nodes(const SplitCsr& a, bool diffusive);

/// Whole nodes of this size: by component if the matrix shows that, and else by node. Collective.
Nodes order_of_nodes(const SplitCsr& a, int size);

}  // namespace lafem::detail
