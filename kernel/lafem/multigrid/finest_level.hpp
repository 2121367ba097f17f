#pragma once

#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/smoother.hpp>
#include <lafem/precond/setup.hpp>

namespace lafem::detail {

/// What multigrid makes of the elements behind the user's matrix, which its coarse levels no longer show. All
/// is collective.
class FinestLevel {
 public:
  /// The matrix and the traits must outlive it.
  FinestLevel(SurveyedMatrix& a, const MatrixTraits& traits);

  /// For new values of the matrix.
  void refresh();

  /// Whether it is a real matrix of displacements, whose rotations are still unknown; and takes those.
  bool lacks_rotations() const { return is_solid_ && !rotations_; }
  void set_rotations(std::optional<WorkColumns> fields) { rotations_ = std::move(fields); }

  /// The modes, where the user has given none.
  Modes modes() const;

  /// Of the smoother. High orders have many unknowns within a cell whose errors no aggregate represents, so
  /// there further steps cost less than the iterations that they save.
  int degree() const;

  /// Jacobi's method inverts the block of each node, where there are nodes, until its estimate is distrusted.
  bool has_node_blocks() const { return node_inverses_ != nullptr; }
  bool drop_node_blocks() { return std::exchange(node_inverses_, nullptr) != nullptr; }

  JacobiStep jacobi_step(Precision precision);

  /// Only if it has_node_blocks().
  std::shared_ptr<Smoother> block_smoother(Precision precision, double ratio, int degree);

 private:
  void find_basis();
  WorkVector relaxed_ones() const;
  void invert_nodes();
  std::shared_ptr<const Operator> node_inverses_in(Precision precision);

  SurveyedMatrix& a_;
  const MatrixTraits& traits_;

  /// In a hierarchical basis the constant function is not the vector of ones. In a discontinuous one, only
  /// one of a cell's unknowns has a part in it.
  std::optional<WorkVector> constant_function_;
  std::optional<int> constant_component_;

  bool is_solid_ = false;
  std::optional<WorkColumns> rotations_;

  std::optional<BlockMatrix> inverse_blocks_;  // by the nodes' slots
  std::unique_ptr<WorkingMatrix> node_inverses_;
  double largest_eigenvalue_ = 0;  // with those
};

}  // namespace lafem::detail
