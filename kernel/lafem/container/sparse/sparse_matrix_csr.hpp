#pragma once

#include <lafem/container/sparse/elements.hpp>
#include <lafem/container/sparse/linear_operator.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lafem {
namespace detail {
void scale_entries(const Operator& a, const AnyVector& d, bool rows);
}

/// One entry of a sparse matrix, with its place.
template <class T>
struct Triplet {
  Index row;     ///< Rows count from 0.
  Index column;  ///< Columns count from 0.
  T value;       ///< The values of triplets in the same place are summed.
};

/// A sparse matrix of float, double or std::complex entries in compressed sparse rows, with sorted columns.
/// It has at most 2^31 - 1 rows and columns, and any number of entries. Indices count from 0.
template <detail::ArithmeticEntry T>
class SparseMatrixCSR : public detail::SparseMatrix<T> {
 public:
  /// Copies entries on the host in any order. Entries in the same place are summed in the order given.
  static SparseMatrixCSR from_triplets(const Context& context, Index rows, Index columns,
                                       std::span<const Triplet<T>> entries);

  /// Copies CSR arrays on the host. It narrows the indices, sorts each row and sums repeated columns.
  static SparseMatrixCSR from_arrays(const Context& context, Index rows, Index columns, IndexSpan row_offsets,
                                     IndexSpan column_indices, std::span<const T> values);

  /// Wraps the caller's arrays in the Context's memory, which must outlive the view and keep their indices.
  /// Checks them, which waits, and refuses rows whose columns do not rise.
  static SparseMatrixCSR view(const Context& context, Index rows, Index columns, IndexSpan row_offsets,
                              const std::int32_t* column_indices, T* values);

  /// Wraps the caller's arrays, and keeps `owner` for as long as the view, or anything that shares its
  /// arrays, lives.
  static SparseMatrixCSR view(const Context& context, Index rows, Index columns, IndexSpan row_offsets,
                              const std::int32_t* column_indices, T* values,
                              const std::shared_ptr<const void>& owner);

  /// Returns a matrix of zeros, with an entry for each two nodes that share an element. With two lists, taken
  /// in pairs, the rows and the columns have nodes of their own. Waits.
  static SparseMatrixCSR from_elements(const std::vector<Elements>& elements) {
    return from_elements(elements, elements);
  }
  static SparseMatrixCSR from_elements(const std::vector<Elements>& rows,
                                       const std::vector<Elements>& columns);

  /// Returns a copy with arrays of its own, in the same Context or in `target`.
  SparseMatrixCSR clone() const { return clone(this->context()); }
  SparseMatrixCSR clone(const Context& target) const;

  /// A copy with values in another format, rounded once.
  template <detail::ArithmeticEntry U>
    requires detail::ConvertsTo<T, U>
  SparseMatrixCSR<U> convert() const {
    SparseMatrixCSR<U> result(with_pattern(detail::format_of<U>));
    result.values().copy(values());
    return result;
  }

  /// Returns A^T as a new matrix. Waits.
  SparseMatrixCSR transposed() const;

  /// Returns A^H as a new matrix. Waits.
  SparseMatrixCSR conjugate_transposed() const;

  /// Returns the matrix whose entry (i, j) is A's (rows(i), columns(j)), as in DenseVector::permute. Throws
  /// unless both maps are permutations. Waits.
  SparseMatrixCSR permuted(const IndexMap& rows, const IndexMap& columns) const;
  SparseMatrixCSR permuted(const IndexMap& order) const { return permuted(order, order); }

  /// The number of stored entries, some of which may be zero.
  Index nonzeros() const;

  /// Where each row starts among the stored entries, and then their number. The array is in the Context's
  /// memory.
  IndexSpan row_offsets() const;

  /// The column of each stored entry, rising within a row, in the Context's memory.
  const std::int32_t* column_indices() const;

  /// A view of the stored values, row by row. Writing to it changes the matrix.
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }

  /// Copies the stored entries to the host, row by row.
  std::vector<Triplet<T>> to_triplets() const;

  /// Reads one entry, which is zero where nothing is stored. Waits.
  T get(Index row, Index column) const;

  /// Writes one entry. Throws where nothing is stored.
  void set(Index row, Index column, T value);

  /// A = diag(d) A
  void scale_rows(const DenseVector<T>& d) { detail::scale_entries(*this->body(), d, true); }

  /// A = A diag(d)
  void scale_columns(const DenseVector<T>& d) { detail::scale_entries(*this->body(), d, false); }

 private:
  friend detail::Containers;
  template <detail::ArithmeticEntry>
  friend class SparseMatrixCSR;

  explicit SparseMatrixCSR(std::shared_ptr<detail::Operator> body)
      : detail::SparseMatrix<T>(std::move(body)) {}

  /// A copy of the indices, with room for values.
  std::shared_ptr<detail::Operator> with_pattern(Format values) const;
};

}  // namespace lafem
