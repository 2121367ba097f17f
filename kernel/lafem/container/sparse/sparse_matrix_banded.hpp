#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// A matrix of a few whole diagonals, as structured meshes give. Band k holds the entries (i, i +
/// offsets[k]).
template <detail::ArithmeticEntry T>
class SparseMatrixBanded : public detail::SparseMatrix<T> {
 public:
  /// Zeros. The offsets must rise, and each band must meet the matrix.
  SparseMatrixBanded(const Context& context, Index rows, Index columns, const std::vector<Index>& offsets);

  /// The diagonals on which `a` has an entry, filled up with zeros. Waits.
  explicit SparseMatrixBanded(const SparseMatrixCSR<T>& a);

  SparseMatrixBanded clone() const { return clone(this->context()); }
  SparseMatrixBanded clone(const Context& target) const;

  const std::vector<Index>& offsets() const;

  /// Views of one band, which has an entry for each row, and of all, one after the other. Entries that fall
  /// outside the matrix are never read.
  DenseVector<T> band(Index k) { return band_view(k); }
  const DenseVector<T> band(Index k) const { return band_view(k); }
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }

 private:
  DenseVector<T> band_view(Index k) const;
};

}  // namespace lafem
