#pragma once

#include <lafem/container/dense_matrix.hpp>

#include <utility>

namespace lafem {

/// Many small matrices of one shape, up to 64 x 64: each column-major, one after the other with no gaps.
/// Operations treat matrix i of each operand together, and follow DenseMatrix's rules.
template <detail::Entry T>
class MatrixBatch {
 public:
  /// The type of an entry.
  using value_type = T;

  /// Makes `count` matrices of zeros.
  MatrixBatch(const Context& context, Index count, Index rows, Index columns);

  /// Takes over a vector's entries, which may be a view of the caller's memory.
  MatrixBatch(DenseVector<T> entries, Index count, Index rows, Index columns);

  /// Moving leaves the source with no matrices.
  MatrixBatch(MatrixBatch&& other) noexcept
      : entries_(std::move(other.entries_)),
        count_(std::exchange(other.count_, 0)),
        rows_(other.rows_),
        columns_(other.columns_) {}
  MatrixBatch& operator=(MatrixBatch&& other) & noexcept {
    entries_ = std::move(other.entries_);
    count_ = std::exchange(other.count_, 0);
    rows_ = other.rows_;
    columns_ = other.columns_;
    return *this;
  }
  ~MatrixBatch() = default;

  /// Returns a copy with memory of its own, in the same Context or in `target`.
  MatrixBatch clone() const { return clone(context()); }
  MatrixBatch clone(const Context& target) const { return {entries_.clone(target), count_, rows_, columns_}; }

  /// The Context that holds the entries and runs the operations.
  const Context& context() const { return entries_.context(); }

  /// The number of matrices.
  Index count() const { return count_; }

  /// The number of rows of each matrix.
  Index rows() const { return rows_; }

  /// The number of columns of each matrix.
  Index columns() const { return columns_; }

  /// A view of the entries of all matrices, one matrix after the other.
  DenseVector<T> entries() { return entries_.range(0, entries_.size()); }
  const DenseVector<T> entries() const { return entries_.range(0, entries_.size()); }

  /// A view of matrix i, counted from 0.
  DenseMatrix<T> matrix(Index i) { return matrix_view(i); }
  const DenseMatrix<T> matrix(Index i) const { return matrix_view(i); }

  /// C_i = alpha op(A_i) op(B_i) + beta C_i
  void gemm(const MatrixBatch& a, const MatrixBatch& b, Op op_a = Op::none, Op op_b = Op::none,
            Number<T> alpha = 1, Number<T> beta = 0);

  /// y_i = alpha op(A_i) x_i + beta y_i, where x and y hold their pieces one after the other.
  void apply(DenseVector<T>& y, const DenseVector<T>& x, Number<T> alpha = 1, Number<T> beta = 0,
             Op op = Op::none) const;

  /// C_i = A_i^-1 with partial pivoting; C may be A. Waits. Singular matrices leave their output as it was,
  /// the others are inverted, and PivotError then names the first.
  void invert(const MatrixBatch& a);

 private:
  DenseMatrix<T> matrix_view(Index i) const;

  DenseVector<T> entries_;
  Index count_;
  Index rows_;
  Index columns_;
};

}  // namespace lafem
