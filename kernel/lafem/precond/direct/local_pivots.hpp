#pragma once

#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail {

/// Whether elimination within some small patch of unknowns cancels a diagonal entry down to the noise of
/// float. Then the matrix has nearly null vectors all over, as curl-curl with a small mass has in the
/// gradients, and no iteration makes up for factors in float. A patch with a zero on its diagonal says
/// nothing. The matrix is on the host, in double precision.
bool has_tiny_local_pivots(const CsrView& a);

}  // namespace lafem::detail
