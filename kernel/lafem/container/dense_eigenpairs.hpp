#pragma once

#include <lafem/container/dense_matrix.hpp>

#include <vector>

namespace lafem {

/// All eigenvalues and eigenvectors of a dense Hermitian problem, as dense_eigenpairs() returns them.
template <detail::ArithmeticEntry T>
struct DenseEigenpairs {
  std::vector<double> values;  ///< The eigenvalues rise, and lie on the host.
  DenseMatrix<T> vectors;      ///< Column j is the eigenvector of value j.
};

/// All solutions of A x = w x for a Hermitian matrix, with orthonormal vectors. Only the lower triangle is
/// used. Throws ArgumentError if that holds NaN or Inf. Waits.
template <detail::ArithmeticEntry T>
DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>& a);

/// All solutions of A x = w M x, with X^H M X = I. Throws PivotError unless M is positive definite.
template <detail::ArithmeticEntry T>
DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>& a, const DenseMatrix<T>& m);

}  // namespace lafem
