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
  /// Throws ArgumentError if the matrix is not square or an option does not fit. What is wrong with its
  /// values is reported by solve(). If the preconditioner `direct` is named, it throws ResourceError where
  /// the factors cannot fit, and DeviceError where lafem has no library for them.
  explicit Solver(const LinearOperator<T>& a, const SolveOptions& options = {});

  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// x is the start, and must not overlap b. Failure to converge is a status, not an exception, and leaves a
  /// finite iterate in x. Waits.
  SolveResult solve(DenseVector<T>& x, const DenseVector<T>& b);

  /// For many right-hand sides: together if the method is CG or the direct solver, else one by one.
  std::vector<SolveResult> solve(MultiVector<T>& x, const MultiVector<T>& b);

  /// Sets up again, for a matrix whose values have changed or for another one. On the same pattern, multigrid
  /// keeps its transfers and the direct solver its analysis, which is much quicker; after a large change a
  /// new Solver may take fewer iterations. A preconditioner of your own is yours to refresh.
  void refresh(const LinearOperator<T>& a);

  /// The same, with another matrix in place of the option `preconditioner_matrix`.
  void refresh(const LinearOperator<T>& a, const AnyOperator& preconditioner_matrix);

  /// For later solves, in place of those of the options. The set-up stays.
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

template <detail::ArithmeticEntry T>
std::vector<SolveResult> solve(const LinearOperator<T>& a, MultiVector<T>& x, const MultiVector<T>& b,
                               const SolveOptions& options = {}) {
  return Solver<T>(a, options).solve(x, b);
}

}  // namespace lafem
