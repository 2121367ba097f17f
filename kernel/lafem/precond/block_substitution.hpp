#pragma once

#include <lafem/container/sparse/grid.hpp>

namespace lafem::detail {

/// Block Gauss-Seidel from zero, forward with the lower triangle and backward with the upper:
/// y_i = M_i (x_i - the sum of A_ij y_j over the blocks j that are done). Each M_i fits a diagonal block of
/// A.
std::shared_ptr<const Operator> block_substitution(const Grid& a, Uplo triangle, const Operands& inverses);

}  // namespace lafem::detail
