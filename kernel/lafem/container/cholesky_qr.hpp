#pragma once

#include <lafem/container/multi_vector.hpp>

namespace lafem::detail {

/// Orthonormalises the leading independent vectors of x, which lies in one piece, and may spoil the others.
/// `roundoff` is the relative error that the entries came with.
template <DoublePrecision V>
Orthonormalization<V> cholesky_qr(MultiVector<V>& x, double roundoff);

}  // namespace lafem::detail
