// Distributed matrices from distributed matrices. Each call is collective, and waits. A result stores every
// entry that its operands' patterns give, and takes over their partitions.
#pragma once

#include <lafem/container/index_map.hpp>
#include <lafem/global/global_matrix.hpp>

namespace lafem {

/// Returns alpha A + beta B, for two matrices that are partitioned alike.
template <detail::ArithmeticEntry T>
GlobalMatrix<T> sum(const GlobalMatrix<T>& a, const GlobalMatrix<T>& b, Number<T> alpha = 1,
                    Number<T> beta = 1);

/// Returns A B, where A's columns are partitioned as B's rows.
template <detail::ArithmeticEntry T>
GlobalMatrix<T> product(const GlobalMatrix<T>& a, const GlobalMatrix<T>& b);

/// Returns the Galerkin product R A P.
template <detail::ArithmeticEntry T>
GlobalMatrix<T> product(const GlobalMatrix<T>& r, const GlobalMatrix<T>& a, const GlobalMatrix<T>& p) {
  return product(r, product(a, p));
}

/// Returns the matrix whose entry (i, j) is A's (rows(i), columns(j)). Each rank's maps list some of its own
/// rows and its own columns, counted from 0, and it keeps those.
template <detail::ArithmeticEntry T>
GlobalMatrix<T> submatrix(const GlobalMatrix<T>& a, const IndexMap& rows, const IndexMap& columns);

}  // namespace lafem
