// Multigrid for convection, by approximate ideal restriction (AIR: Manteuffel, Munzenmaier, Ruge and
// Southworth, 2019). Some unknowns are chosen as coarse points. The ideal prolongation solves A's rows of the
// fine points for given coarse values, and the ideal restriction does so for A^T; with either, the coarse
// matrix is the Schur complement. Here each is a mean over the strong couplings, improved by Jacobi steps:
// one for the prolongation, and two for the restriction, with which the iterations hardly depend on the
// choice of the points.
#pragma once

#include <lafem/multigrid/coarsening.hpp>

namespace lafem::detail {

/// Whether a matrix is one of a real scalar field, in which convection defeats smoothed aggregation.
/// Collective.
bool is_convective(const SurveyedMatrix& a, const MatrixTraits& traits);

std::unique_ptr<Coarsening> reduction(const MultigridOptions& options, const MatrixTraits& traits);

/// So many damped Jacobi steps, whose weights need no estimate of the eigenvalues, which are complex.
Chebyshev convective_smoother(SurveyedMatrix& a, Precision precision, int steps);

}  // namespace lafem::detail
