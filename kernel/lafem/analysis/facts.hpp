#pragma once

#include <lafem/scalar/format.hpp>

#include <string_view>
#include <vector>

namespace lafem {

/// How the unknowns of a vector-valued field are numbered.
enum class NodeOrder {
  by_node,       ///< x, y and z of one node, and then those of the next
  by_component,  ///< x of all nodes, then y, then z
  irregular,     ///< either, with some unknowns missing or added
};

/// Returns "by node", "by component" or "irregular".
std::string_view to_string(NodeOrder order);

/// What analyze() finds in a square matrix. Apart from the counts of the constraint rows, all is said of the
/// system that is left once those are taken out. Rows are named as in a SolveResult, and -1 stands for none.
/// Grows only at the end.
struct MatrixFacts {
  Index rows = 0;           ///< The number of rows, over all ranks.
  Index nonzeros = 0;       ///< The number of stored entries.
  bool is_complex = false;  ///< Whether the entries are complex numbers.

  /// The number of rows that prescribe their unknown by having nothing but a diagonal entry.
  Index identity_rows = 0;

  /// The number of rows that prescribe their unknown by a diagonal entry that dwarfs the rest.
  Index penalty_rows = 0;

  /// Whether A = A^T up to a relative error of 1e-6, once rows and columns are scaled alike.
  bool symmetric = false;

  /// Whether A = A^H within the same error. For a real matrix it equals `symmetric`.
  bool hermitian = false;

  /// The mean share of a row's couplings that differs from its column's: 0 for diffusion, and 1 for pure
  /// upwinded convection.
  double convection = 0;

  /// Whether all diagonal entries have one sign.
  bool one_sign = false;

  /// If the diagonal has several signs: the number of rows with the more common sign, and then that of the
  /// others and the zeros, which are a saddle point's multipliers.
  std::vector<Index> field_rows{};

  /// The largest of the rows' sums of magnitudes, divided by the least.
  double row_spread = 1;

  /// The largest quotient of a row's sum of magnitudes and its diagonal entry.
  double sum_over_diagonal = 0;

  /// Whether the matrix is real, has one sign, and no row sums to much more than Laplace's do.
  bool diffusive = false;

  /// The number of unknowns at each node of the mesh.
  int block_size = 1;

  /// How the unknowns of the nodes are numbered.
  NodeOrder node_order = NodeOrder::by_node;

  /// The number of entries in the longest row.
  Index longest_row = 0;

  /// The number of rows that have far more entries than is usual in this matrix.
  Index long_rows = 0;

  /// The number of rows that are all zero.
  Index empty_rows = 0;

  /// The index of a column that is all zero, or -1.
  Index empty_column = -1;

  /// The number of floating parts, which are connected sets of unknowns that nothing keeps from moving
  /// together.
  Index floating_parts = 0;

  /// A row of the first floating part, or -1.
  Index floating_row = -1;

  /// Whether an empty row, an empty column or a floating part shows the matrix to be singular. It can be
  /// singular without them.
  bool is_known_singular() const { return empty_rows > 0 || empty_column >= 0 || floating_parts > 0; }
};

}  // namespace lafem
