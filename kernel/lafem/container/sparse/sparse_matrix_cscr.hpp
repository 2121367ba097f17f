#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// CSR of the rows that are not empty, for boundary and interface terms. y += alpha A x touches those rows
/// alone.
template <detail::ArithmeticEntry T>
class SparseMatrixCSCR : public detail::SparseMatrix<T> {
 public:
  /// A copy. Waits.
  explicit SparseMatrixCSCR(const SparseMatrixCSR<T>& a);

  SparseMatrixCSCR clone() const { return clone(this->context()); }
  SparseMatrixCSCR clone(const Context& target) const {
    return SparseMatrixCSCR(this->to_csr().clone(target));
  }

  /// The rows that have entries, in rising order. Waits.
  std::vector<Index> stored_rows() const;

  /// In the order of CSR. They can be changed through their view.
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }
};

}  // namespace lafem
