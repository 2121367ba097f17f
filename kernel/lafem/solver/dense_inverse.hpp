#pragma once

#include <lafem/runtime/factor.hpp>

#include <vector>

namespace lafem::detail {

/// Inverts a small column-major matrix on the host, on one thread, by Gauss-Jordan elimination with full
/// pivoting after scaling by the diagonal. Pivots below `noise` are left out, which gives a generalised
/// inverse; that of a semi-definite Hermitian matrix is Hermitian.
template <class W>
std::vector<W> generalised_inverse(std::vector<W> a, Index n, double noise);

}  // namespace lafem::detail
