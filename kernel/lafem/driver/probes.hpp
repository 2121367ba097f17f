// Cheap questions about a matrix, answered with a product or two. Each waits, and overwrites the work
// vectors.
#pragma once

#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>

namespace lafem::detail {

/// Whether <u, A v> = <A u, v> for random u and v, to the accuracy of entries given in single precision.
bool looks_hermitian(const CsrStorage& a, const VectorView& u, const VectorView& v,
                     const VectorView& product);

/// Whether A times a constant vanishes beside A times a random vector, as in a pure Neumann problem.
bool annihilates_constants(const CsrStorage& a, const VectorView& u, const VectorView& product);

}  // namespace lafem::detail
