#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

#include <string_view>

namespace lafem {

/// The matrix of a built-in problem, given as "NAME:N": Poisson's equation on a cube with N^3 interior
/// nodes and a Dirichlet boundary. Each is symmetric positive definite, and the same on every backend.
///
///   laplace7  the 7-point stencil
///   q1        trilinear elements, with all 27 entries of a row stored
///   rough     q1 on randomly shifted nodes, with a coefficient that varies smoothly by a factor of 10
///   tets      rough with each cube cut into six linear tetrahedra, and the nodes shuffled
SparseMatrixCSR<double> make_problem(const Context& context, std::string_view name_and_size);

}  // namespace lafem
