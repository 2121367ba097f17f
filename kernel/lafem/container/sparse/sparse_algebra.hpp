// Sparse matrices from sparse matrices, in their Context, with the same bits on every run. Each of these
// waits. A result stores every entry that its operands' patterns give, also where the values cancel.
#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>

namespace lafem {

namespace detail {
/// Throws unless the maps are for the operator's rows and columns.
void check_selection(const Operator& a, const IndexMap& rows, const IndexMap& columns);
}  // namespace detail

/// Returns alpha A + beta B, on the union of their patterns.
template <detail::ArithmeticEntry T>
SparseMatrixCSR<T> sum(const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b, Number<T> alpha = 1,
                       Number<T> beta = 1);

/// Returns the matrix product A B.
template <detail::ArithmeticEntry T>
SparseMatrixCSR<T> product(const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b);

/// The matrix with d on its diagonal. In a Comm's Context it is each rank's own block of a distributed one.
template <detail::ArithmeticEntry T>
SparseMatrixCSR<T> diagonal_matrix(const DenseVector<T>& d);

/// The matrix S for which (S x)_i = x_map(i), as in DenseVector::gather. Its transpose scatters.
template <detail::ArithmeticEntry T>
SparseMatrixCSR<T> selection_matrix(const IndexMap& map);

/// Returns the matrix whose entry (i, j) is A's (rows(i), columns(j)). The indices may come in any order, and
/// repeat.
template <detail::ArithmeticEntry T>
SparseMatrixCSR<T> submatrix(const SparseMatrixCSR<T>& a, const IndexMap& rows, const IndexMap& columns);

/// C = alpha A + beta B on the pattern that C has, which skips the symbolic phase. C may be an operand. If C
/// lacks an entry it throws, naming the row, and C stays as it was.
template <detail::ArithmeticEntry T>
void assign_sum(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b,
                Number<T> alpha = 1, Number<T> beta = 1);

/// C = A B on the pattern that C has, with the rules of assign_sum().
template <detail::ArithmeticEntry T>
void assign_product(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b);

/// C = op(A) on the pattern that C has, with the rules of assign_sum().
template <detail::ArithmeticEntry T>
void assign(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, Op op = Op::none);

/// The product R A P. It keeps the pattern of A P too, so that new values need no symbolic phase.
template <detail::ArithmeticEntry T>
class GalerkinProduct {
 public:
  /// Computes the pattern and the values of R (A P).
  GalerkinProduct(const SparseMatrixCSR<T>& r, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& p)
      : ap_(product(a, p)), rap_(product(r, ap_)) {}

  /// The matrix R A P, which update() changes in place.
  const SparseMatrixCSR<T>& matrix() const { return rap_; }

  /// Computes the values again, for factors with the same patterns as before.
  void update(const SparseMatrixCSR<T>& r, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& p) {
    assign_product(ap_, a, p);
    assign_product(rap_, r, ap_);
  }

 private:
  SparseMatrixCSR<T> ap_;
  SparseMatrixCSR<T> rap_;
};

/// An order of the rows and columns of a square matrix that brings its entries near the diagonal, for
/// permuted() and DenseVector::permute(). The search runs on the host.
template <detail::ArithmeticEntry T>
IndexMap reverse_cuthill_mckee(const SparseMatrixCSR<T>& a);

}  // namespace lafem
