#pragma once

#include <lafem/solver/options.hpp>

#include <string>
#include <string_view>

namespace lafem {

enum class SolveStatus {
  converged,
  max_iterations,
  stagnated,  ///< the true residual has stopped falling
  diverged,
  indefinite,     ///< the method needs a definite matrix
  not_finite,     ///< NaN or Inf in A, b or the start, or overflow on the way
  singular,       ///< a row holds nothing but zeros
  zero_diagonal,  ///< which the preconditioner cannot invert
};

struct SolveResult {
  SolveStatus status = SolveStatus::converged;
  Index iterations = 0;

  /// |b - A x| / |b| of the x returned, recomputed in double precision; 0 if b is zero.
  double relative_residual = 0;

  /// If it did not converge: why, with the likely cause.
  std::string message;

  /// The row at fault, or -1.
  Index row = -1;

  /// What was used, never `automatic`.
  Method method = Method::cg;
  Preconditioner preconditioner = Preconditioner::none;
  Precision precision = Precision::full;

  double setup_seconds = 0;
  double solve_seconds = 0;

  bool converged() const { return status == SolveStatus::converged; }
};

/// The names that the command line and its JSON use.
std::string_view to_string(SolveStatus status);
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Precision precision);

}  // namespace lafem
