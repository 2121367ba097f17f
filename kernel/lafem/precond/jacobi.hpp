#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/solver/approximate_inverse.hpp>
#include <lafem/solver/options.hpp>

namespace lafem::detail {

/// M = D^-1; or with `definite`, which MINRES needs, |D|^-1.
Inverse make_jacobi(const Context& context, const VectorView& inverse_diagonal, Format vectors,
                    bool definite);

/// M is the inverse of the blocks on A's diagonal, of which the last may be smaller. Throws Unusable.
Inverse make_block_jacobi(const CsrStorage& a, int block_size, Precision precision);

}  // namespace lafem::detail
