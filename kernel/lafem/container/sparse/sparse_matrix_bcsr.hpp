#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// A sparse matrix of dense square blocks with sides of 2 to 6, for problems with several unknowns at each
/// node. rows() and columns() count single entries.
template <detail::ArithmeticEntry T>
class SparseMatrixBCSR : public detail::SparseMatrix<T> {
 public:
  /// The blocks in which `a` has an entry, filled up with zeros. Waits.
  SparseMatrixBCSR(const SparseMatrixCSR<T>& a, int block_size);

  /// Copies arrays on the host, whose indices count blocks, each stored row by row. It sorts each row of
  /// blocks and sums repeats.
  static SparseMatrixBCSR from_arrays(const Context& context, Index block_rows, Index block_columns,
                                      int block_size, IndexSpan row_offsets, IndexSpan column_indices,
                                      std::span<const T> values);

  /// Zeros, with a block for each two nodes that share an element. Waits.
  static SparseMatrixBCSR from_elements(const std::vector<Elements>& elements, int block_size);

  SparseMatrixBCSR clone() const { return clone(this->context()); }
  SparseMatrixBCSR clone(const Context& target) const;

  int block_size() const;
  Index block_count() const;

  /// The three arrays, in the Context's memory. The values can be changed through their view.
  IndexSpan row_offsets() const;
  const std::int32_t* column_indices() const;
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }

  /// Of single entries. Where nothing is stored, get gives zero and set throws.
  T get(Index row, Index column) const;
  void set(Index row, Index column, T value);

  /// A = diag(d) A, and A = A diag(d).
  void scale_rows(const DenseVector<T>& d) { detail::scale_entries(*this->body(), d, true); }
  void scale_columns(const DenseVector<T>& d) { detail::scale_entries(*this->body(), d, false); }

 private:
  friend detail::Containers;
  explicit SparseMatrixBCSR(std::shared_ptr<detail::Operator> body)
      : detail::SparseMatrix<T>(std::move(body)) {}
};

namespace detail {

template <class Matrix, class T = typename Matrix::value_type>
concept RowCompressed = OneOf<Matrix, SparseMatrixCSR<T>, SparseMatrixBCSR<T>>;

}  // namespace detail

}  // namespace lafem
