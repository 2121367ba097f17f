#pragma once

#include <lafem/solver/options.hpp>

#include <string>

namespace lafem {

/// What a sparse factorisation will take, by its analysis. Pivoting may add to it. Grows only at the end.
struct DirectCost {
  std::string library;        ///< "MUMPS" or "cuDSS"
  std::string factorization;  ///< "LL^H", "LDL^T", "LDL^H" or "LU"
  Precision precision = Precision::full;
  Ordering ordering = Ordering::automatic;  ///< the one that was used

  double flops = 0;
  Index factor_entries = 0;
  Index bytes = 0;  ///< at the peak of the factorisation, over all ranks
};

}  // namespace lafem
