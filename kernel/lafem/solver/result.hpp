#pragma once

#include <lafem/solver/options.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace lafem {

/// Why a solve has ended.
enum class SolveStatus {
  converged,       ///< The true residual is within the tolerance.
  max_iterations,  ///< The limit of iterations was reached.
  stagnated,       ///< The true residual has stopped falling.
  diverged,        ///< The residual grew more than a regular matrix allows.
  indefinite,      ///< The method needs a definite matrix and preconditioner, and one is not.
  not_finite,      ///< There is NaN or Inf in A, b or the start, or overflow on the way.
  singular,        ///< The matrix is singular, and no x fits b.
  zero_diagonal,   ///< The preconditioner cannot invert a diagonal entry, a block or a pivot.
};

/// One level of a multigrid hierarchy. Grows only at the end.
struct LevelSummary {
  Index rows;      ///< The number of rows of the level's matrix.
  Index nonzeros;  ///< The number of entries that the level's matrix stores.

  /// The precision chosen for the level's values. Where that has 16 bits, complex values and coarse levels
  /// that stay in CSR are held in float.
  Precision precision;
};

/// The outcome of a solve, and what was used to reach it. Most programs should test solved().
struct SolveResult {
  /// Whether the solve converged, or else why it ended.
  SolveStatus status = SolveStatus::converged;

  /// The number of outer iterations, summed over all that was tried.
  Index iterations = 0;

  /// |b - A x| / |b| of the x returned, recomputed in double precision; 0 if b is zero.
  double relative_residual = 0;

  /// If it did not converge: why, with the likely cause and what to try.
  std::string message;

  /// The row at fault, or -1.
  Index row = -1;

  /// The Krylov method that was used last, never `automatic`.
  Method method = Method::cg;

  /// The preconditioner that was used last, never `automatic`.
  Preconditioner preconditioner = Preconditioner::none;

  /// The precision that was used last, never `mixed`.
  Precision precision = Precision::full;

  /// The wall-clock time of the set-up, including any for a change of method.
  double setup_seconds = 0;

  /// The rest of the wall-clock time that the solve took.
  double solve_seconds = 0;

  /// The relative residual at the start, and the method's estimate of it after each iteration.
  std::vector<double> history{};

  /// Each change of precision, method or preconditioner on the way, with its reason.
  std::vector<std::string> notes{};

  /// The levels of multigrid from the finest on, if it was used.
  std::vector<LevelSummary> levels{};

  /// The largest |b - A x| of a row over its |b| + |A| |x|, where each entry of |x| is raised by 1/256 of
  /// their root mean square. It is the relative change of A and b that would make x exact. NaN if the
  /// operator is matrix-free.
  double backward_error = 0;

  /// Whether rounding alone keeps the residual above the tolerance: the backward error is a few roundings,
  /// and the matrix is not singular. The status is then `stagnated`.
  bool at_rounding_floor = false;

  /// Whether the residual is within the tolerance, and as small with the rows scaled to like size.
  bool converged() const { return status == SolveStatus::converged; }

  /// Whether x meets the tolerance, or else is as good as its precision allows.
  bool solved() const { return converged() || at_rounding_floor; }
};

/// The status's name as it is spelt here, such as "max_iterations".
std::string_view to_string(SolveStatus status);

/// Returns the worst result of several right-hand sides. One that is not solved is worse than one that has
/// only not converged, and among equals the largest residual decides. An empty list counts as converged.
SolveResult worst_of(const std::vector<SolveResult>& results);

}  // namespace lafem
