#pragma once

#include <lafem/util/portable.hpp>

#include <functional>

namespace lafem {

// Enumerations and option structs grow only at the end. What `automatic` picks may change between releases.

enum class Method { automatic, cg };

enum class Preconditioner { automatic, none, jacobi };

enum class Precision {
  mixed,  ///< narrower formats where they save time; the result is held to the same tolerance
  full,   ///< double precision throughout
};

struct SolveOptions {
  /// The bound on the true relative residual |b - A x| / |b|, which is recomputed in double precision.
  double tolerance = 1e-8;
  Index max_iterations = 100000;
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  Precision precision = Precision::mixed;

  /// Called every few iterations with their count and the method's own estimate of the relative residual.
  std::function<void(Index iterations, double estimate)> progress{};
};

}  // namespace lafem
