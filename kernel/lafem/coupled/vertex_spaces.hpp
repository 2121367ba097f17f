// The two spaces on the vertices that hold what a smoother leaves of an error in edge elements.
//
// Gradients G p have no curl, so their matrix G^T A G is the Laplacian of the mass term's coefficient. A
// vector field on the vertices becomes one on the edges by a matrix P_d for each component d. The sum of
// P_d^T A P_d over the components is the Laplacian of curl-curl's coefficient, and serves each of them. It
// has none of the anisotropy of a single term, and a ninth of the entries of the matrix that couples them.
#pragma once

#include <lafem/multigrid/transfer.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// Its correction is the sum of P Q N^-1 Q P^T over its prolongations P. The matrix N is real, symmetric and
/// definite, and the diagonal Q turns the phases of a complex system. All is collective.
class VertexSpace {
 public:
  /// N comes from the Galerkin product with `ends`. The matrix must outlive it.
  VertexSpace(const ScaledMatrix& a, const SplitCsr& ends, const std::vector<SplitCsr>& prolongations);

  /// N for a matrix on the edges, which has the same pattern each time. It also sets Q, which is zero at a
  /// vertex whose row is no more than rounding errors, such as one amid cells without a mass term.
  SplitCsr matrix_for(SurveyedMatrix& edges);

  /// x += the correction for r, with a cycle for N^-1.
  void correct(const Queue& queue, const Operator& cycle, const VectorView& x, const VectorView& r) const;

 private:
  const ScaledMatrix& a_;
  GalerkinTransfer product_;
  std::shared_ptr<SurveyedMatrix> coarse_;
  SplitCsr first_restriction_;
  Operands prolongations_;
  Operands restrictions_;
  WorkVector factors_;
  WorkColumns loads_;
  WorkColumns solutions_;
};

/// What the gradient and the coordinates give. All is collective.
class EdgeMesh {
 public:
  /// Throws ArgumentError if a row of the gradient is not that of an edge.
  EdgeMesh(const ScaledMatrix& a, const SolveOptions& options);

  std::shared_ptr<VertexSpace> gradients() const {
    return std::make_shared<VertexSpace>(a_, gradient_, std::vector{gradient_});
  }
  std::shared_ptr<VertexSpace> vector_fields() const;

  /// The matrix on the edges that gives the vector fields theirs.
  SurveyedMatrix weighted_by_tangents() const;

 private:
  SplitCsr mean_of_ends(const double* component) const;

  const ScaledMatrix& a_;
  SplitCsr gradient_;
  int dimensions_;
  WorkVector tangents_;
};

}  // namespace lafem::detail
