#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

/// A copy of a CSR matrix for fast products: sliced ELL with compressed column indices, and values that may
/// be narrower than the vectors. It pays most if neighbouring rows have nearby columns; see
/// reverse_cuthill_mckee.
///
/// 16-bit values are scaled by powers of two, so that a symmetric matrix stays symmetric. The diagonal is
/// then kept in float, and corrected so that each row keeps its sum.
template <detail::ArithmeticEntry T>
class SparseMatrixSELL : public detail::SparseMatrix<T> {
 public:
  /// Converts in the matrix's Context, and waits. A real matrix may have its values in float32, half,
  /// bfloat16 or fixed16, and a complex one in complex64. Throws, naming the row, if one does not fit.
  explicit SparseMatrixSELL(const SparseMatrixCSR<T>& a, Format values = format_of<T>);

  /// Returns a copy in the same Context or in `target`, by converting the stored values anew.
  SparseMatrixSELL clone() const { return clone(this->context()); }
  SparseMatrixSELL clone(const Context& target) const {
    return SparseMatrixSELL(this->to_csr().clone(target), value_format());
  }

  /// The format in which the values are stored, which may be narrower than T.
  Format value_format() const;

  /// The number of entries of the CSR matrix that it was made from.
  Index nonzeros() const;

  /// The bytes of the matrix that one product reads.
  Index bytes() const;

  /// Takes the values of a matrix with the same pattern; throws, naming the row, if it differs. Waits.
  void set_values(const SparseMatrixCSR<T>& a);
};

}  // namespace lafem
