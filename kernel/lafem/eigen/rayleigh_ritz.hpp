// The small dense part of an iteration for eigenvalues. All matrices are on the host.
#pragma once

#include <lafem/container/dense_eigenpairs.hpp>

namespace lafem::detail {

/// These columns of A.
template <class V>
DenseMatrix<V> columns_of(const DenseMatrix<V>& a, std::span<const Index> columns);

/// The eigenpairs of H c = w G c, where H = S^H A S and G = S^H M S for some vectors S. Those may depend on
/// each other; there are as many pairs as G has rank. Throws if G is indefinite.
template <class V>
DenseEigenpairs<V> ritz_pairs(const DenseMatrix<V>& h, const DenseMatrix<V>& g);

/// The same, where the lowest `count` matter, and the vectors may hold motions that have energy but no mass.
/// `typical_value` is of the size of the problem's highest.
template <class V>
DenseEigenpairs<V> lowest_ritz_pairs(const DenseMatrix<V>& h, const DenseMatrix<V>& g, Index count,
                                     double typical_value);

/// A basis, orthonormal in G, of what the columns of C have besides those of X, which are orthonormal.
template <class V>
DenseMatrix<V> complement(DenseMatrix<V> c, const DenseMatrix<V>& x, const DenseMatrix<V>& g);

}  // namespace lafem::detail
