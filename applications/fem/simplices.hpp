// Cells cut into simplices, so that neighbours agree on their common faces (Dompierre, Labbe, Vallet and
// Camarero, 1999): a quadrilateral is cut from its corner with the lowest number, and a solid becomes the
// cones from its lowest corner over the faces that lack that.
#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// Prisms and pyramids are only read and cut, so their shapes have nodes and sides but no basis.
const Shape& prism();
const Shape& pyramid();

/// For each triangle or tetrahedron, its nodes of second order among the element's. They are all upright or
/// all mirrored, unless the element is twisted.
std::vector<std::vector<int>> simplices_of(const Shape& shape, std::span<const Node> nodes);

}  // namespace lafem::fem
