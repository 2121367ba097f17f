#pragma once

#include <lafem/container/dense_matrix.hpp>

#include <memory>
#include <optional>

namespace lafem {

/// Whether a factorisation waits to see that it succeeded, or leaves that to a later check().
enum class Check {
  now,   ///< The constructor waits, and throws PivotError on failure.
  later  ///< The constructor only queues the work.
};

namespace detail {

namespace arch {
class Factors;
}

/// What Cholesky and Lu share. The factors never change, so copies share them.
template <ArithmeticEntry T>
class Factorization {
 public:
  /// Copies share the factors. There is no move, so that none is ever empty.
  Factorization(const Factorization&) = default;
  Factorization& operator=(const Factorization&) = default;
  ~Factorization() = default;

  /// Waits, and throws PivotError if the factorisation failed; solutions are then meaningless.
  void check() const;

  /// B = A^-1 B, without waiting.
  void solve(DenseMatrix<T>& b) const { solve_with(b, Op::none); }
  void solve(DenseVector<T>& b) const;

  /// Returns A^-1 as a new matrix, by solving with the identity.
  DenseMatrix<T> inverse() const;

 protected:
  Factorization(const DenseMatrix<T>& a, std::optional<Uplo> triangle, Check when);

  void solve_with(DenseMatrix<T>& b, Op op) const;
  DenseMatrix<T> copy_of_factors() const;

 private:
  std::shared_ptr<const arch::Factors> factors_;
};

}  // namespace detail

/// A = L L^H or U^H U for a dense Hermitian positive definite matrix. solve(), inverse() and check() come
/// from the base class.
template <detail::ArithmeticEntry T>
class Cholesky : public detail::Factorization<T> {
 public:
  /// Factors a copy of A, of which only the triangle `uplo` is read. PivotError shows that A is not positive
  /// definite.
  explicit Cholesky(const DenseMatrix<T>& a, Uplo uplo = Uplo::lower, Check when = Check::now)
      : detail::Factorization<T>(a, uplo, when) {}

  /// Returns a copy of L or U, with zeros in the other triangle.
  DenseMatrix<T> factor() const { return this->copy_of_factors(); }
};

/// P A = L U with partial pivoting, for a dense square matrix. inverse(), check() and further forms of
/// solve() come from the base class.
template <detail::ArithmeticEntry T>
class Lu : public detail::Factorization<T> {
 public:
  /// Factors a copy of A. PivotError shows that A is singular.
  explicit Lu(const DenseMatrix<T>& a, Check when = Check::now)
      : detail::Factorization<T>(a, std::nullopt, when) {}

  using detail::Factorization<T>::solve;

  /// B = op(A)^-1 B
  void solve(DenseMatrix<T>& b, Op op) const { this->solve_with(b, op); }
};

}  // namespace lafem
