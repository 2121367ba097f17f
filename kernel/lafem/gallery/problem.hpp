#pragma once

#include <lafem/global/global_matrix.hpp>
#include <lafem/solver/options.hpp>

#include <string_view>

namespace lafem {

/// The matrix of a built-in problem, given as "NAME:N", on a cube with N^3 interior nodes and a Dirichlet
/// boundary. Each is symmetric positive definite, and the same on every backend.
///
/// - `laplace7`: Poisson's equation with the 7-point stencil
/// - `q1`: Poisson's equation with trilinear elements, and all 27 entries of a row stored
/// - `rough`: q1 on randomly shifted nodes, with a coefficient that varies smoothly by a factor of 10
/// - `tets`: rough with each cube cut into six linear tetrahedra, and the nodes shuffled
/// - `aniso`: q1 with a thousandth of the diffusion along z
/// - `jumps`: q1 on a 4 x 4 x 4 checkerboard of coefficients 1 and 1e6
/// - `elasticity`: trilinear elements with three unknowns at each node, and a Poisson's ratio of 0.3
SparseMatrixCSR<double> make_problem(const Context& context, std::string_view name_and_size);

/// The matrix of a built-in problem across a Comm's ranks, each of which builds a box of the cube. The ids
/// are make_problem's rows. Collective.
GlobalMatrix<double> make_global_problem(const Context& context, std::string_view name_and_size);

/// Returns the options with the problem's block size and rigid-body modes, if it has any. With a Comm's
/// Context, the modes are those of this rank's rows.
SolveOptions with_problem_structure(std::string_view name_and_size, SolveOptions options = {});
SolveOptions with_problem_structure(const Context& context, std::string_view name_and_size,
                                    SolveOptions options = {});

}  // namespace lafem
