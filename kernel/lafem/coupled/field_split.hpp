#pragma once

#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// The upper block-triangular preconditioner of a saddle point, or the `definite` block-diagonal one (Murphy,
/// Golub and Wathen, 2000). The matrix and the options must outlive it. Collective.
std::unique_ptr<Setup> make_field_split_setup(const ScaledMatrix& a, const SolveOptions& options,
                                              bool definite);

}  // namespace lafem::detail
