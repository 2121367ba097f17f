#pragma once

#include "shape.hpp"

#include <lafem/lafem.hpp>

namespace lafem::fem {

/// Gauss points, `n` along each axis, which are exact to the degree 2 n - 1; and a basis at each.
struct Quadrature {
  Quadrature(const Shape& shape, int order, int n);

  ReferenceElement reference() const;

  std::vector<double> weights;
  std::vector<Basis> bases;
};

}  // namespace lafem::fem
