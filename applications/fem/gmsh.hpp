#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// From the bytes of a file in format 2.2 or 4.1, text or binary. Throws FileError, naming the place.
Mesh parse_gmsh(const std::string& name, std::string_view bytes);

}  // namespace lafem::fem
