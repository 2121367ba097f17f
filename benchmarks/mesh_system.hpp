// Systems on an unstructured mesh of tetrahedra, as a finite-element code would export them.
#pragma once

#include <lafem/lafem.hpp>

#include <filesystem>

namespace lafem::bench {

enum class Equation {
  poisson,
  elasticity,  ///< with a Poisson's ratio of 0.3
  convection,  ///< a swirling flow along the body with SUPG, for linear elements
};

struct Discretisation {
  Equation equation;
  int order;
  int refinements;
  bool has_mass = false;
};

struct MeshSystem {
  SparseMatrixCSR<double> a;
  Coordinates coordinates;
  std::optional<SparseMatrixCSR<double>> mass{};
};

/// Lagrange elements on a Gmsh mesh. The nodes in the first twentieth of the body's longest side are fixed
/// and left out, and the others are in Morton order.
MeshSystem assemble_on(const Context& context, const std::filesystem::path& mesh_file,
                       const Discretisation& kind);

}  // namespace lafem::bench
