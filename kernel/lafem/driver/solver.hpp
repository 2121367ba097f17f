#pragma once

#include <lafem/container/dense_vector.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/solver/options.hpp>
#include <lafem/solver/result.hpp>

#include <memory>

namespace lafem {
namespace detail {
class Driver;
}

/// Solves A x = b for one matrix, any number of times. It shares the matrix's arrays and keeps them alive,
/// and does all its allocating when it is set up.
template <detail::ArithmeticEntry T>
class Solver {
 public:
  /// Throws ArgumentError if the matrix is not square or an option is out of range. What is wrong with its
  /// values is reported by solve().
  explicit Solver(const LinearOperator<T>& a, const SolveOptions& options = {});

  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// x is the start, and must not overlap b. Failure to converge is a status, not an exception, and leaves
  /// the latest finite iterate in x. Waits.
  SolveResult solve(DenseVector<T>& x, const DenseVector<T>& b);

  /// Sets up again, for a matrix whose values have changed or for another one.
  void refresh(const LinearOperator<T>& a);

 private:
  detail::Driver& driver();

  std::unique_ptr<detail::Driver> driver_;
};

/// Sets up a Solver and solves once.
template <detail::ArithmeticEntry T>
SolveResult solve(const LinearOperator<T>& a, DenseVector<T>& x, const DenseVector<T>& b,
                  const SolveOptions& options = {}) {
  return Solver<T>(a, options).solve(x, b);
}

}  // namespace lafem
