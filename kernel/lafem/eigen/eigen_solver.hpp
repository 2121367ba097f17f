// A few eigenpairs of K x = w M x, where K is Hermitian and M is Hermitian and positive definite. M may also
// be singular, as it is where unknowns have no mass. Under MPI all calls are collective.
#pragma once

#include <lafem/container/multi_vector.hpp>
#include <lafem/solver/result.hpp>

#include <memory>
#include <optional>

namespace lafem {

/// Which eigenpairs are wanted, and how they are found. Grows only at the end.
struct EigenOptions {
  /// The number of eigenpairs that are wanted.
  Index count = 6;

  /// The eigenvalues nearest to this are wanted, in place of the lowest. That takes the direct solver.
  std::optional<double> near{};

  /// Its tolerance bounds the `residuals`, its iteration limit and callbacks hold here too, and its filter
  /// constrains the vectors, with zero for any prescribed value. The rest describes K's preconditioner.
  SolveOptions solver{};
};

/// The eigenpairs that an EigenSolver has found, and how the search went. Grows only at the end.
template <detail::ArithmeticEntry T>
struct EigenResult {
  std::vector<double> values;  ///< The eigenvalues rise, and each comes as often as it is repeated.
  MultiVector<T> vectors;      ///< There is one eigenvector for each value, with X^H M X = I.

  /// |K x - w M x| / (|w| |M x|) of each pair, recomputed in double precision. Where w is zero up to
  /// rounding, the largest value that the iteration holds takes its place in the denominator.
  std::vector<double> residuals{};

  /// Whether the iteration converged, or else why it ended.
  SolveStatus status = SolveStatus::converged;

  /// The number of iterations of LOBPCG.
  Index iterations = 0;

  /// If it did not converge: why, and what to try.
  std::string message{};

  /// Whether rounding alone keeps the residuals above the tolerance. The status is then `stagnated`.
  bool at_rounding_floor = false;

  /// The preconditioner that was used last.
  Preconditioner preconditioner = Preconditioner::none;

  /// The wall-clock time of the set-up.
  double setup_seconds = 0;

  /// The wall-clock time of the iteration.
  double solve_seconds = 0;

  /// Each change of preconditioner on the way, and other remarks for the user.
  std::vector<std::string> notes{};

  /// Whether all residuals are within the tolerance.
  bool converged() const { return status == SolveStatus::converged; }

  /// Whether the pairs meet the tolerance, or else are as good as their precision allows.
  bool solved() const { return converged() || at_rounding_floor; }
};

/// LOBPCG, with a preconditioner that it chooses as a Solver does. Unknowns that K prescribes, by identity
/// rows or a penalty, are zero in all vectors and add no eigenvalue. A free body's motions have the value
/// zero. It shares the matrices' arrays, and one thread at a time may use it.
template <detail::ArithmeticEntry T>
class EigenSolver {
 public:
  /// Sets up for K and M; without M, it is the identity. Throws ArgumentError if a matrix is not Hermitian or
  /// not finite, if M is indefinite, or if an option does not fit.
  explicit EigenSolver(const LinearOperator<T>& k, const EigenOptions& options = {});
  EigenSolver(const LinearOperator<T>& k, const LinearOperator<T>& m, const EigenOptions& options = {});

  /// Moving hands the set-up over. An EigenSolver cannot be copied.
  EigenSolver(EigenSolver&& other) noexcept;
  EigenSolver& operator=(EigenSolver&& other) noexcept;
  ~EigenSolver();

  /// Finds the pairs, starting from the vectors of the last call. Failure to converge is a status, not an
  /// exception; but it throws ArgumentError if constraints or a singular M leave fewer than `count`
  /// eigenvalues. Waits.
  EigenResult<T> solve();

  /// Sets up again for matrices of the same size whose values have changed. On the same pattern the
  /// preconditioner is refreshed as a Solver's is. Without a new M, the earlier one is read again.
  void refresh(const LinearOperator<T>& k);
  void refresh(const LinearOperator<T>& k, const LinearOperator<T>& m);

 private:
  struct State;
  State& state();

  std::unique_ptr<State> state_;
};

/// Sets up an EigenSolver for K x = w x or K x = w M x, and solves once.
template <detail::ArithmeticEntry T>
EigenResult<T> eigenpairs(const LinearOperator<T>& k, const EigenOptions& options = {}) {
  return EigenSolver<T>(k, options).solve();
}

template <detail::ArithmeticEntry T>
EigenResult<T> eigenpairs(const LinearOperator<T>& k, const LinearOperator<T>& m,
                          const EigenOptions& options = {}) {
  return EigenSolver<T>(k, m, options).solve();
}

}  // namespace lafem
