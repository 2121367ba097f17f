#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// Equal cells in a box at the origin, with the groups left, right, front, back, bottom, top and domain.
Mesh box_mesh(const Point& sides, const std::array<int, 3>& cells, bool tetrahedra);

}  // namespace lafem::fem
