// Flow and electromagnetics on a refined Gmsh mesh of tetrahedra, with the nodes in Morton order.
#pragma once

#include <lafem/lafem.hpp>

#include <filesystem>

namespace lafem::bench {

struct CoupledSystem {
  SparseMatrixCSR<double> a;
  SolveOptions options{};
};

/// Taylor-Hood elements on the second half of the body, with no slip at its walls, and open where it is cut.
/// The unknowns come field by field, and the options are empty.
CoupledSystem stokes_on(const Context& context, const std::filesystem::path& mesh_file, int refinements);

/// Curl-curl and a mass term of 100 over the squared length, on lowest-order Nedelec elements, with natural
/// boundary conditions. The options have the gradient and the coordinates.
CoupledSystem maxwell_on(const Context& context, const std::filesystem::path& mesh_file, int refinements);

}  // namespace lafem::bench
