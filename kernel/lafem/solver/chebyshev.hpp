#pragma once

#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

/// A bound on the eigenvalues of D^-1 A for a Hermitian A with a positive diagonal: a few Lanczos steps with
/// a margin, or the given bound if that is lower. Waits.
double largest_eigenvalue(const Operator& a, const VectorView& inverse_diagonal, double bound);

/// Steps of the Chebyshev iteration with Jacobi's preconditioner, each one fused product. It damps the
/// eigenvalues of D^-1 A from largest / ratio to largest; one step is damped Jacobi.
struct Chebyshev {
  std::shared_ptr<const Operator> a;
  WorkVector inverse_diagonal;
  double largest;
  double ratio;
  int degree;

  /// Improves x, or with `from_zero` overwrites it. The two views swap for each product.
  void smooth(const Queue& queue, ColumnsView& x, ColumnsView& spare, const ColumnsView& b, bool from_zero,
              Cell* dot = nullptr) const;
};

Inverse make_chebyshev(Chebyshev steps);

}  // namespace lafem::detail
