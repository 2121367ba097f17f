#pragma once

#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

/// One step of the Chebyshev iteration in its three-term form (Golub and Varga, 1961):
/// x' = x + momentum (x - the x before) + gain M (b - A x).
struct ChebyshevStep {
  /// The step with this number, which damps the eigenvalues of M A from largest / ratio to largest.
  ChebyshevStep(double largest, double ratio, int step);

  double gain;
  double momentum = 0;
};

/// Steps of the Chebyshev iteration with Jacobi's preconditioner, each one fused product. It damps the
/// eigenvalues of D^-1 A from largest / ratio to largest. With one step, or a ratio of 1, it is damped
/// Jacobi.
struct Chebyshev {
  /// The ratio for a matrix that is not Hermitian. Its eigenvalues are complex, and only a polynomial for a
  /// short interval stays below 1 far from the real axis.
  static constexpr double unsymmetric_ratio = 2.5;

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
