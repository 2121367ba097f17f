#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/container/filter.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>

#include <utility>

namespace lafem::detail {

/// Of a matrix in CSR.
const CsrStorage& storage_of(const Operator& a);
std::shared_ptr<Operator> csr_operator(const CsrStorage& a);

struct Containers {
  template <class T>
  static DenseVector<T> vector(const Context& context, Buffer buffer, Index size, Buffer scales = {}) {
    return {context, std::move(buffer), size, std::move(scales)};
  }

  /// A view of memory that the library owns.
  template <class T>
  static DenseVector<T> borrow(const Context& context, const VectorView& x) {
    return DenseVector<T>::view(context, static_cast<T*>(x.data), x.size);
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
  static const VectorList& list(const MultiVector<T>& x) {
    return x.list_;
  }

  /// Zero for separate vectors.
  template <class T>
  static Index stride(const MultiVector<T>& x) {
    return x.stride_;
  }

  template <class Matrix>
  static Matrix around(std::shared_ptr<Operator> body) {
    return Matrix(std::move(body));
  }

  /// Bodies are changed only through the matrix that made them, so an operator may share a constant one.
  template <class T>
  static LinearOperator<T> linear_operator(const std::shared_ptr<const Operator>& body) {
    return around<LinearOperator<T>>(std::const_pointer_cast<Operator>(body));
  }

  template <class T>
  static SparseMatrixCSR<T> csr(const CsrStorage& storage) {
    return around<SparseMatrixCSR<T>>(csr_operator(storage));
  }

  template <class T>
  static const std::shared_ptr<Operator>& body(const LinearOperator<T>& a) {
    return a.body();
  }

  template <class T>
  static const CsrStorage& storage(const SparseMatrixCSR<T>& matrix) {
    return storage_of(*body(matrix));
  }

  static const std::shared_ptr<const Operator>& body(const AnyOperator& a) { return a.body_; }
  static AnyOperator any(std::shared_ptr<const Operator> body) { return AnyOperator(std::move(body)); }

  static const auto& steps(const Filter& filter) { return filter.steps_; }
};

}  // namespace lafem::detail
