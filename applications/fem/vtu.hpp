#pragma once

#include "solution.hpp"

namespace lafem::fem {

/// One VTK file for all ranks, with the fields at the nodes, and each cell's first group. Collective.
void write_vtu(const std::string& path, const Space& space, const std::vector<Field>& fields,
               const std::vector<double>& frequencies = {});

}  // namespace lafem::fem
