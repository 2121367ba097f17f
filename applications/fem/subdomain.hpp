#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// Cuts the cells into equal parts by coordinate bisection, and keeps one. Each element of lower dimension
/// stays with one cell. Returns the former number of each node.
std::vector<Index> keep_part(Mesh& mesh, int part, int parts);

}  // namespace lafem::fem
