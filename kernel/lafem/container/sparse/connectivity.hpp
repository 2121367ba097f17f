#pragma once

#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/container/sparse/elements.hpp>

namespace lafem::detail {

/// What stands behind Elements.
struct Connectivity {
  Context context;
  Index count;
  Index node_count;
  int per_element;
  Array<Column> nodes;
  Groups by_node{};      ///< each node's places in that list
  Array<Column> used{};  ///< the nodes that have any
  bool repeats = false;  ///< whether an element has a node twice

  /// A copy of the nodes in which those of each element rise, and whether one repeats. Waits.
  std::pair<Array<Column>, bool> sorted() const;
};

}  // namespace lafem::detail
