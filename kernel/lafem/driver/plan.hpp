// What `automatic` means.
#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

struct Plan {
  Method method;
  Preconditioner preconditioner;
  double drop_tolerance = 0;
  double fill = 0;
  bool gathers = false;  ///< the ranks' rows, where the blocks that they own might be singular

  friend bool operator==(const Plan&, const Plan&) = default;

  /// "cg with amg"
  std::string text() const;
};

inline bool needs_symmetry(Method method) {
  return method == Method::cg || method == Method::pipelined_cg || method == Method::minres;
}

/// In the order in which they are tried; at least one. Choices that the options fix stay fixed.
std::vector<Plan> plans_for(const System& system, const SolveOptions& options);

/// Never `mixed`. If one that was asked for cannot be had, a note says so.
Precision first_precision(const System& system, const SolveOptions& options, const Plan& plan,
                          std::vector<std::string>& notes);

/// Of the multigrid levels, beside a Krylov method in this precision.
Precision cycle_precision(const System& system, const SolveOptions& options, const Plan& plan,
                          Precision method);

}  // namespace lafem::detail
