#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// CSR of the rows that are not empty, for boundary and interface terms. y += alpha A x touches those rows
/// alone.
template <detail::ArithmeticEntry T>
class SparseMatrixCSCR : public detail::SparseMatrix<T> {
 public:
  /// Copies the rows of `a` that have entries. Waits.
  explicit SparseMatrixCSCR(const SparseMatrixCSR<T>& a);

  /// Returns a copy with arrays of its own, in the same Context or in `target`.
  SparseMatrixCSCR clone() const { return clone(this->context()); }
  SparseMatrixCSCR clone(const Context& target) const {
    return SparseMatrixCSCR(this->to_csr().clone(target));
  }

  /// The rows that have entries, in rising order. Waits.
  std::vector<Index> stored_rows() const;

  /// A view of the stored values, in the order of CSR. Writing to it changes the matrix.
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }
};

}  // namespace lafem
