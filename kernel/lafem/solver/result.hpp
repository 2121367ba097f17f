#pragma once

#include <lafem/solver/options.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace lafem {

enum class SolveStatus {
  converged,
  max_iterations,
  stagnated,  ///< the true residual has stopped falling
  diverged,
  indefinite,     ///< the method needs a definite matrix or preconditioner
  not_finite,     ///< NaN or Inf in A, b or the start, or overflow on the way
  singular,       ///< the matrix is, and no x fits b
  zero_diagonal,  ///< or a pivot or block, which the preconditioner cannot invert
};

/// One level of a multigrid hierarchy. Grows only at the end.
struct LevelSummary {
  Index rows;
  Index nonzeros;
  Precision precision;
};

struct SolveResult {
  SolveStatus status = SolveStatus::converged;
  Index iterations = 0;

  /// |b - A x| / |b| of the x returned, recomputed in double precision; 0 if b is zero.
  double relative_residual = 0;

  /// If it did not converge: why, with the likely cause and what to try.
  std::string message;

  /// The row at fault, or -1.
  Index row = -1;

  /// What was used last, never `automatic` or `mixed`.
  Method method = Method::cg;
  Preconditioner preconditioner = Preconditioner::none;
  Precision precision = Precision::full;

  double setup_seconds = 0;
  double solve_seconds = 0;

  /// The relative residual at the start, and the method's estimate of it after each iteration.
  std::vector<double> history{};

  /// Each change of precision, method or preconditioner on the way, with its reason.
  std::vector<std::string> notes{};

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

std::string_view to_string(SolveStatus status);

/// Of several right-hand sides, the result that fared worst: not solved, else not converged, else with the
/// largest residual. For none, it is that of a converged solve.
SolveResult worst_of(const std::vector<SolveResult>& results);

}  // namespace lafem
