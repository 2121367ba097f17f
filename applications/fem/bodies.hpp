// The bodies of a mesh: the sets of cells that hang together by shared nodes.
#pragma once

#include "space.hpp"

namespace lafem::fem {

/// Finds the bodies of a whole mesh, and gives each body's cells labels of their own. So a cell still knows
/// its body when the mesh has been cut into parts and refined.
void find_bodies(Mesh& mesh);

/// Returns the number of the body that each of the mesh's nodes belongs to.
std::vector<int> bodies_at_nodes(const Mesh& mesh);

/// "the body", or "body 2 of 3 (group 7 "lid", around (0.5, 0.5, 1.1))".
std::string name_of_body(const Mesh& mesh, int body);

/// Another body that has a node at one of this one's cells, or the reverse; or -1. Collective.
int touched_body(const Space& space, int body);

}  // namespace lafem::fem
