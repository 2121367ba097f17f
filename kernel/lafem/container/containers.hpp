#pragma once

#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/container/sparse_matrix_csr.hpp>

#include <utility>

namespace lafem::detail {

struct Containers {
  template <class T>
  static DenseVector<T> vector(const Context& context, Buffer buffer, Index size) {
    return {context, std::move(buffer), size};
  }

  template <class T>
  static DenseMatrix<T> matrix(const Context& context, Buffer buffer, Index rows, Index columns) {
    return {context, std::move(buffer), rows, columns, rows};
  }

  template <class T>
  static const Buffer& buffer(const DenseVector<T>& vector) {
    return vector.buffer_;
  }

  template <class T>
  static SparseMatrixCSR<T> csr(CsrStorage storage) {
    return SparseMatrixCSR<T>(std::move(storage));
  }

  template <class T>
  static const CsrStorage& storage(const SparseMatrixCSR<T>& matrix) {
    return matrix.storage_;
  }
};

}  // namespace lafem::detail
