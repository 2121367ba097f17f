#pragma once

#include <lafem/analysis/facts.hpp>
#include <lafem/solver/options.hpp>

#include <string>
#include <vector>

namespace lafem {

/// What a Solver finds in a matrix, and what it starts with. Grows only at the end.
struct Analysis {
  MatrixFacts facts;
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;

  /// Why, in words.
  std::string reason;

  /// Further input that would make a solve quicker, or possible.
  std::vector<std::string> hints{};
};

/// Looks at a square matrix as a Solver with these options would, but sets nothing up. Throws ArgumentError
/// as the Solver does. Collective, and waits.
Analysis analyze(const AnyOperator& a, const SolveOptions& options = {});

}  // namespace lafem
