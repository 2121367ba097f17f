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

}  // namespace lafem::detail
