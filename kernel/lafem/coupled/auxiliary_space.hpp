#pragma once

#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// The options have a gradient and coordinates that fit the matrix, and must outlive it, as must the matrix.
/// Throws ArgumentError if a row of the gradient is not that of an edge. Collective.
std::unique_ptr<Setup> make_auxiliary_space_setup(const ScaledMatrix& a, const SolveOptions& options);

}  // namespace lafem::detail
