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

  /// A view, unchecked. In Fixed16, the rest of its last block must not be in use.
  template <class T>
  static DenseVector<T> cut(const DenseVector<T>& x, Index first, Index count) {
    return {x.context_, x.buffer_.from(first * Index{sizeof(T)}), count,
            x.scales_.from(scale_count(first, format_of<T>) * Index{sizeof(float)})};
  }

  template <class T>
  static DenseMatrix<T> matrix(const Context& context, Buffer buffer, Index rows, Index columns,
                               Index ld = 0) {
    return {context, std::move(buffer), rows, columns, larger(rows, ld)};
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
