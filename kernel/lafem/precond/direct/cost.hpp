#pragma once

#include <lafem/solver/options.hpp>

#include <string>

namespace lafem {

/// What a sparse factorisation will take, by its analysis. Pivoting may add to it. Grows only at the end.
struct DirectCost {
  std::string library;                      ///< The code that factors is "lafem", "MUMPS" or "cuDSS".
  std::string factorization;                ///< The form of the factors is "LL^H", "LDL^T", "LDL^H" or "LU".
  Precision precision = Precision::full;    ///< The factors are computed and stored in this precision.
  Ordering ordering = Ordering::automatic;  ///< The ordering that the analysis has used.

  double flops = 0;          ///< The floating-point operations of one factorisation.
  Index factor_entries = 0;  ///< The number of entries in the factors.
  Index bytes = 0;           ///< The memory that the factorisation needs at its peak, over all ranks.
};

}  // namespace lafem
