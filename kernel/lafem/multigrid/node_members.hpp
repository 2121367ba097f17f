#pragma once

#include <lafem/analysis/nodes.hpp>
#include <lafem/arch/amg/node_blocks.hpp>
#include <lafem/precond/working_matrix.hpp>

namespace lafem::detail {

/// A rank's nodes as two patterns: each node's unknowns, and each unknown's node.
struct NodeMembers {
  NodeMembers(const Context& context, Index rows, const Nodes& nodes);

  arch::NodeSlots slots() const {
    return are_adjacent ? arch::NodeSlots{size}
                        : arch::NodeSlots{size, node_of.view().indices, members.view()};
  }

  /// Each node's row has the columns of all its unknowns' rows.
  CsrStorage united(const CsrStorage& rows) const;

  /// The own part of a square matrix, with a block for each pair of nodes that it couples.
  BlockMatrix blocks_of(WorkingMatrix& a) const;

  /// A matrix with a row for each slot as one with a row for each unknown, and in a form that has a product.
  BlockMatrix rows_by_unknown(const BlockMatrix& a) const;

  int size;
  bool are_adjacent;
  CsrStorage node_of;
  CsrStorage members;

 private:
  Array<Column> slot_numbers() const;
};

}  // namespace lafem::detail
