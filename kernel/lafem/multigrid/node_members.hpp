#pragma once

#include <lafem/analysis/nodes.hpp>
#include <lafem/arch/amg/node_blocks.hpp>

namespace lafem::detail {

/// A rank's nodes as two patterns: each node's unknowns, and each unknown's node.
struct NodeMembers {
  NodeMembers(const Context& context, Index rows, const Nodes& nodes);

  arch::NodeSlots slots() const {
    return are_adjacent ? arch::NodeSlots{size}
                        : arch::NodeSlots{size, node_of.view().indices, members.view()};
  }

  /// Each node's row has the columns of all its unknowns' rows; and the other way.
  CsrStorage united(const CsrStorage& rows) const;
  CsrStorage spread(const CsrStorage& rows) const;

  /// The pairs of nodes that a square matrix couples.
  CsrStorage pattern_of(const CsrStorage& a) const;

  int size;
  bool are_adjacent;
  CsrStorage node_of;
  CsrStorage members;
};

}  // namespace lafem::detail
