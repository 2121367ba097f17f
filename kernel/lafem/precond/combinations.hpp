// Operators from operators. A combination computes nothing when it is made: it shares its operands, keeps
// them alive, and sees their new values. It has entries, for to_csr() and for preconditioners, if they all
// have.
#pragma once

#include <lafem/container/sparse/block_operator.hpp>

#include <vector>

namespace lafem {

/// Returns the identity on vectors of `size` entries, which stores no matrix.
template <detail::ArithmeticEntry T>
LinearOperator<T> identity_operator(const Context& context, Index size);

/// The operator A + B, for operands of one shape and Context.
template <detail::ArithmeticEntry T>
LinearOperator<T> operator+(const LinearOperator<T>& a, const LinearOperator<T>& b);

/// The operator that multiplies by A, and then by the factor.
template <detail::ArithmeticEntry T>
LinearOperator<T> operator*(std::type_identity_t<Number<T>> factor, const LinearOperator<T>& a);

/// The operator A - B, for operands of one shape and Context.
template <detail::ArithmeticEntry T>
LinearOperator<T> operator-(const LinearOperator<T>& a, const LinearOperator<T>& b) {
  return a + -1.0 * b;
}

/// The operator A B, which applies B and then A.
template <detail::ArithmeticEntry T>
LinearOperator<T> operator*(const LinearOperator<T>& a, const LinearOperator<T>& b);

/// A^H, which for a real operator is the transpose. With a stored matrix, a transposed copy multiplies
/// faster.
template <detail::ArithmeticEntry T>
LinearOperator<T> adjoint(const LinearOperator<T>& a);

namespace precond {

/// P M P^H: the preconditioner M of a subspace, such as a coarse level or one field, which P maps into the
/// whole space.
template <detail::ArithmeticEntry T>
LinearOperator<T> on_subspace(const LinearOperator<T>& p, const LinearOperator<T>& m) {
  return p * m * adjoint(p);
}

/// Preconditioners of A, one after the other: from y = 0, y += M (x - A y) for each M. It is Hermitian if A
/// and the steps are, and the list reads the same backwards.
template <detail::ArithmeticEntry T>
LinearOperator<T> in_turn(const LinearOperator<T>& a,
                          const std::vector<LinearOperator<std::type_identity_t<T>>>& steps);

/// Returns the BlockOperator that has these blocks on its diagonal, and zeros elsewhere.
template <detail::ArithmeticEntry T>
BlockOperator<T> block_diagonal(const std::vector<LinearOperator<T>>& blocks);

template <detail::ArithmeticEntry T, class... Further>
BlockOperator<T> block_diagonal(const LinearOperator<T>& first, const Further&... further) {
  return block_diagonal<T>(std::vector<LinearOperator<T>>{first, further...});
}

/// Substitution with one triangle of A's blocks, in which M_i stands for the inverse of diagonal block i:
/// y_i = M_i (x_i - the sum of A_ij y_j), over j < i for the lower triangle and j > i for the upper. For a
/// saddle point the last M is that of the Schur complement, with its sign.
template <detail::ArithmeticEntry T>
LinearOperator<T> block_triangular(const BlockOperator<T>& a, Uplo triangle,
                                   const std::vector<LinearOperator<std::type_identity_t<T>>>& inverses);

}  // namespace precond
}  // namespace lafem
