#pragma once

#include <lafem/precond/setup.hpp>

namespace lafem::detail {

/// The order in which a Solver takes each rank's unknowns, if the user's would be slow: where coupled
/// unknowns lie far apart, or a node's come component by component. All is collective.
class Renumbering {
 public:
  /// The user's order.
  Renumbering() = default;

  /// The options have been checked. The user's order stays if one of them depends on it.
  Renumbering(const Operator& a, const SolveOptions& options);

  bool reorders() const { return pattern_.has_value(); }

  /// Whether it has reordered a matrix of this pattern.
  bool suits(const Operator& a) const;

  /// The matrix in the new order, which is a copy unless that is the user's.
  std::shared_ptr<const Operator> operator()(const std::shared_ptr<const Operator>& a) const;

  /// Of the unknowns of a node, in the user's matrix.
  NodeOrder node_order = NodeOrder::by_node;
  UsersOrder users_order;

 private:
  std::optional<SplitBlocks> pattern_;
  Array<Column> blocks_;  // the user's number of each row of blocks
};

}  // namespace lafem::detail
