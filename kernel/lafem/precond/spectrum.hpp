// Estimates of a matrix's eigenvalues from a few products.
#pragma once

#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

/// A bound on the eigenvalues of D^-1 A for a Hermitian A with a positive diagonal: a few Lanczos steps with
/// a margin, or the given bound if that is lower. Waits.
double largest_eigenvalue(const Operator& a, const VectorView& inverse_diagonal, double bound);

/// The same for M A, with a Hermitian M of a rank's own rows that is of the size of that diagonal.
double largest_eigenvalue(const Operator& a, const Operator& m, const VectorView& inverse_diagonal,
                          double bound);

/// The mean of the inverses of the eigenvalues of D^-1 A, as far as a dozen Lanczos steps show it. It is
/// large if many deformations of a few cells cost little energy, which neither a smoother nor a coarse level
/// removes. Waits.
double mean_inverse_eigenvalue(const Operator& a, const VectorView& inverse_diagonal);

/// An estimate from below of the largest magnitude among the eigenvalues of M A, by the power method. Waits.
double spectral_radius(const Operator& a, const ApproximateInverse& m);

/// Whether a few steps of CG with Jacobi's preconditioner reduce even a smooth residual. The diagonal has no
/// zero. Waits.
bool is_near_its_diagonal(const Operator& a, const VectorView& inverse_diagonal);

/// Whether 30 steps of CG meet an x with x^H A x < 0, for a Hermitian A whose diagonal is not negative.
/// Waits.
bool has_negative_curvature(const Operator& a, const VectorView& inverse_diagonal);

}  // namespace lafem::detail
