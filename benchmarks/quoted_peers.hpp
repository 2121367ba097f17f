// Figures of GPU peers that were measured apart, on an H100 80 GB with CUDA 13.0.
#pragma once

#include <lafem/lafem.hpp>

#include <cmath>
#include <optional>
#include <string_view>

namespace lafem::bench {

struct QuotedSolve {
  std::string_view system;
  double million_rows;  ///< to one decimal place
  double setup_seconds;
  double solve_seconds;
};

/// BoomerAMG-CG in double (hypre's sources of August 2026, with a memory pool) at the best of 8 settings,
/// from the matrix on the device to a true residual of 1e-8. The last four systems are on Gridap's mesh
/// `solid`. For elasticity, hypre had the block size but no rotations.
inline constexpr QuotedSolve quoted_hypre_solves[] = {
    {"laplace7:256", 16.8, 0.217, 0.124},  //
    {"rough:160", 4.1, 0.085, 0.054},      //
    {"aniso:160", 4.1, 0.074, 0.059},      //
    {"jumps:160", 4.1, 0.085, 0.060},      //
    {"poisson:1:3", 3.5, 0.069, 0.068},    //
    {"poisson:2:2", 3.5, 0.069, 0.124},    //
    {"elasticity:1:2", 1.4, 0.063, 0.64},  //
    {"elasticity:2:1", 1.4, 0.072, 0.91},
};

/// Returns the time of set-up and solve. There is none for another number of rows, as another mesh would
/// give.
inline std::optional<double> quoted_hypre_seconds(std::string_view system, Index rows) {
  for (const QuotedSolve& quote : quoted_hypre_solves) {
    if (quote.system == system && std::abs(double(rows) / 1e6 - quote.million_rows) <= 0.05)
      return quote.setup_seconds + quote.solve_seconds;
  }
  return std::nullopt;
}

}  // namespace lafem::bench
