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

std::string_view to_string(NodeOrder order);

/// What one look at a square matrix shows. Apart from the counts of the constraint rows, all is said of the
/// system that is left once those are taken out. Rows are named as in a SolveResult, and -1 stands for none.
/// Grows only at the end.
struct MatrixFacts {
  Index rows = 0;
  Index nonzeros = 0;
  bool is_complex = false;

  /// Rows that only prescribe their unknown: by nothing but a diagonal entry, or by one that dwarfs the rest.
  Index identity_rows = 0;
  Index penalty_rows = 0;

  /// Up to a relative error of 1e-6, once rows and columns are scaled alike. They differ for complex
  /// matrices.
  bool symmetric = false;
  bool hermitian = false;

  /// The mean share of a row's couplings that differs from its column's: 0 for diffusion, and 1 for pure
  /// upwinded convection.
  double convection = 0;

  /// Whether all diagonal entries have one sign. If not, `field_rows` has the number of rows with the more
  /// common sign, and then that of the others and the zeros, which are a saddle point's multipliers.
  bool one_sign = false;
  std::vector<Index> field_rows{};

  /// Of the rows' sums of magnitudes: the largest over the least, and the largest over its diagonal entry.
  double row_spread = 1;
  double sum_over_diagonal = 0;

  /// Whether the matrix is real, has one sign, and no row sums to much more than Laplace's do.
  bool diffusive = false;

  /// The unknowns at a node.
  int block_size = 1;
  NodeOrder node_order = NodeOrder::by_node;

  /// The entries of the longest row, and the number of rows that have far more than is usual.
  Index longest_row = 0;
  Index long_rows = 0;

  /// Each of these makes the matrix singular. A floating part is a connected set of unknowns that nothing
  /// keeps from moving together; `floating_row` is a row of the first.
  Index empty_rows = 0;
  Index empty_column = -1;
  Index floating_parts = 0;
  Index floating_row = -1;

  bool is_known_singular() const { return empty_rows > 0 || empty_column >= 0 || floating_parts > 0; }
};

}  // namespace lafem
