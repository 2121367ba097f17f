// The two spaces on the vertices that hold what a smoother leaves of an error in edge elements.
//
// Gradients G p have no curl, so their matrix G^T A G is the Laplacian of the mass term's coefficient. A
// vector field on the vertices becomes one on the edges by a matrix P_d for each component d. The sum of
// P_d^T A P_d over the components is the Laplacian of curl-curl's coefficient, and serves each of them. It
// has none of the anisotropy of a single term, and a ninth of the entries of the matrix that couples them.
#pragma once

#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// A real, symmetric and definite matrix N on the vertices. The correction is the sum of P N^-1 P^T over the
/// prolongations P.
struct VertexSpace {
  SplitCsr matrix;
  std::vector<SplitCsr> prolongations;
};

/// What the mesh alone gives. All is collective.
class EdgeMesh {
 public:
  /// Throws ArgumentError if a row of the gradient is not that of an edge.
  EdgeMesh(const ScaledMatrix& a, const SolveOptions& options);

  /// Vertices amid cells without a mass term drop out.
  VertexSpace gradients(const ScaledMatrix& a) const;
  VertexSpace vector_fields(const ScaledMatrix& a) const;

 private:
  SplitCsr mean_of_ends(const double* component) const;

  SplitCsr gradient_;
  int dimensions_;
  WorkVector tangents_;
};

}  // namespace lafem::detail
