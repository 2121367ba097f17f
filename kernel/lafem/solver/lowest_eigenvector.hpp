#pragma once

#include <lafem/solver/approximate_inverse.hpp>

#include <functional>

namespace lafem::detail {

/// B x = lambda D x, for a real symmetric B that is not negative, and a diagonal D. Vectors are of doubles.
struct Pencil {
  std::function<void(const VectorView& y, const VectorView& x)> multiply;  ///< y = B x
  VectorView diagonal;
  const ApproximateInverse& m;  ///< of about B
};

/// Takes x so many steps of LOBPCG (Knyazev, 2001) towards the eigenvector of the lowest eigenvalue. Returns
/// its Rayleigh quotient, which is not finite if x is of no use. Collective, and waits in each step.
double approach_lowest_eigenvector(const Pencil& pencil, const VectorView& x, int steps);

}  // namespace lafem::detail
