#pragma once

#include <lafem/container/multi_vector.hpp>
#include <lafem/container/sparse/linear_operator.hpp>
#include <lafem/solver/options.hpp>
#include <lafem/solver/result.hpp>

#include <memory>
#include <vector>

namespace lafem {

namespace detail {
class Driver;
}

/// Solves A x = b for one matrix or operator, any number of times. It shares the matrix's arrays and keeps
/// them alive. If it has to widen its precision or change its method, later solves start from there. One
/// thread at a time may use it.
template <detail::ArithmeticEntry T>
class Solver {
 public:
  /// Analyses the matrix and sets up. Throws ArgumentError if the matrix is not square or an option does not
  /// fit. What is wrong with its values is reported by solve(). If the preconditioner `direct` is named, it
  /// throws ResourceError where the factors cannot fit, and DeviceError where lafem has no library for them.
  explicit Solver(const LinearOperator<T>& a, const SolveOptions& options = {});

  /// Moving hands the set-up over. A Solver cannot be copied.
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Solves A x = b. x is the start, and must not overlap b. Failure to converge is a status, not an
  /// exception, and leaves a finite iterate in x. Waits.
  SolveResult solve(DenseVector<T>& x, const DenseVector<T>& b);

  /// Solves for many right-hand sides: together if the method is CG or the direct solver, else one by one.
  std::vector<SolveResult> solve(MultiVector<T>& x, const MultiVector<T>& b);

  /// Sets up again, for a matrix whose values have changed or for another one. On the same pattern, multigrid
  /// keeps its transfers and the direct solver its analysis, which is much quicker; after a large change a
  /// new Solver may take fewer iterations. A preconditioner of your own is yours to refresh.
  void refresh(const LinearOperator<T>& a);

  /// Sets up again, with another matrix in place of the option `preconditioner_matrix`.
  void refresh(const LinearOperator<T>& a, const AnyOperator& preconditioner_matrix);

  /// Replaces the options' tolerance and limit of iterations for later solves. The set-up stays.
  void set_limits(double tolerance, Index max_iterations);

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

/// Sets up a Solver and solves for each vector of b, with one result for each.
template <detail::ArithmeticEntry T>
std::vector<SolveResult> solve(const LinearOperator<T>& a, MultiVector<T>& x, const MultiVector<T>& b,
                               const SolveOptions& options = {}) {
  return Solver<T>(a, options).solve(x, b);
}

}  // namespace lafem
