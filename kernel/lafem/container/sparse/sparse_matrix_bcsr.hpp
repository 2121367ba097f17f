#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// A sparse matrix of dense square blocks with sides of 2 to 6, for problems with several unknowns at each
/// node. rows() and columns() count single entries.
template <detail::ArithmeticEntry T>
class SparseMatrixBCSR : public detail::SparseMatrix<T> {
 public:
  /// Copies the blocks in which `a` has an entry, filled up with zeros. Waits.
  SparseMatrixBCSR(const SparseMatrixCSR<T>& a, int block_size);

  /// Copies arrays on the host, whose indices count blocks, each stored row by row. It sorts each row of
  /// blocks and sums repeats.
  static SparseMatrixBCSR from_arrays(const Context& context, Index block_rows, Index block_columns,
                                      int block_size, IndexSpan row_offsets, IndexSpan column_indices,
                                      std::span<const T> values);

  /// Returns a matrix of zeros, with a block for each two nodes that share an element. Waits.
  static SparseMatrixBCSR from_elements(const std::vector<Elements>& elements, int block_size);

  /// Returns a copy with arrays of its own, in the same Context or in `target`.
  SparseMatrixBCSR clone() const { return clone(this->context()); }
  SparseMatrixBCSR clone(const Context& target) const;

  /// The number of rows, and of columns, in each block.
  int block_size() const;

  /// The number of stored blocks.
  Index block_count() const;

  /// Where each row of blocks starts among the stored blocks, and then their number. The array is in the
  /// Context's memory.
  IndexSpan row_offsets() const;

  /// The column of each stored block, counted in blocks, in the Context's memory.
  const std::int32_t* column_indices() const;

  /// A view of the stored blocks, each row by row. Writing to it changes the matrix.
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }

  /// Reads a single entry, which is zero where nothing is stored. Waits.
  T get(Index row, Index column) const;

  /// Writes a single entry. Throws where nothing is stored.
  void set(Index row, Index column, T value);

  /// A = diag(d) A, where d has an entry for each single row.
  void scale_rows(const DenseVector<T>& d) { detail::scale_entries(*this->body(), d, true); }

  /// A = A diag(d), where d has an entry for each single column.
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
