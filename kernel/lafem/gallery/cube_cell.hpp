// Stiffness matrices of one deformed cube, for the built-in problems.
#pragma once

#include <array>

namespace lafem::detail {

using Point = std::array<double, 3>;

/// Bits 0, 1 and 2 of a corner's number say on which side it lies in x, y and z.
using Corners = std::array<Point, 8>;
using CellMatrix = std::array<std::array<double, 8>, 8>;

/// The integrals of grad(phi_a) . grad(phi_b) for trilinear functions, by 2 x 2 x 2 Gauss points.
CellMatrix hexahedron_stiffness(const Corners& corners);

/// The same for linear functions on the six tetrahedra around the diagonal from corner 0 to corner 7.
CellMatrix tetrahedra_stiffness(const Corners& corners);

/// The integral over the unit cube of corner a's trilinear function, derived along p, times b's, derived
/// along q.
constexpr double unit_cube_gradients(int a, int b, int p, int q) {
  double product = 1;
  for (int d = 0; d < 3; ++d) {
    const double a_slope = (a >> d & 1) != 0 ? 1 : -1;
    const double b_slope = (b >> d & 1) != 0 ? 1 : -1;
    if (d == p || d == q) product *= (d == p ? a_slope : 0.5) * (d == q ? b_slope : 0.5);
    else product *= a_slope == b_slope ? 1.0 / 3 : 1.0 / 6;
  }
  return product;
}

}  // namespace lafem::detail
