#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// A matrix of a few whole diagonals, as structured meshes give. Band k holds the entries (i, i +
/// offsets[k]).
template <detail::ArithmeticEntry T>
class SparseMatrixBanded : public detail::SparseMatrix<T> {
 public:
  /// Makes a matrix of zeros. The offsets must rise, and each band must meet the matrix.
  SparseMatrixBanded(const Context& context, Index rows, Index columns, const std::vector<Index>& offsets);

  /// Copies the diagonals on which `a` has an entry, filled up with zeros. Waits.
  explicit SparseMatrixBanded(const SparseMatrixCSR<T>& a);

  /// Returns a copy with arrays of its own, in the same Context or in `target`.
  SparseMatrixBanded clone() const { return clone(this->context()); }
  SparseMatrixBanded clone(const Context& target) const;

  /// Each band's column minus its row, in rising order; the main diagonal has 0.
  const std::vector<Index>& offsets() const;

  /// A view of band k, which has an entry for each row. Entries that fall outside the matrix are never read.
  DenseVector<T> band(Index k) { return band_view(k); }
  const DenseVector<T> band(Index k) const { return band_view(k); }

  /// A view of all bands, one after the other.
  DenseVector<T> values() { return this->value_view(); }
  const DenseVector<T> values() const { return this->value_view(); }

 private:
  DenseVector<T> band_view(Index k) const;
};

}  // namespace lafem
