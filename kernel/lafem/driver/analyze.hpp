#pragma once

#include <lafem/analysis/facts.hpp>
#include <lafem/solver/options.hpp>

#include <string>
#include <vector>

namespace lafem {

/// What a Solver finds in a matrix, and what it starts with. Grows only at the end.
struct Analysis {
  /// The properties of the matrix on which the choice rests.
  MatrixFacts facts;

  /// The Krylov method that a Solver tries first.
  Method method = Method::automatic;

  /// The preconditioner that a Solver tries first.
  Preconditioner preconditioner = Preconditioner::automatic;

  /// The reason for that choice, in words.
  std::string reason;

  /// Further input that would make a solve quicker, or possible.
  std::vector<std::string> hints{};
};

/// Looks at a square matrix as a Solver with these options would, but sets nothing up. Throws ArgumentError
/// as the Solver does. Collective, and waits.
Analysis analyze(const AnyOperator& a, const SolveOptions& options = {});

}  // namespace lafem
