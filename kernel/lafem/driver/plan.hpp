// What `automatic` and `mixed` mean.
#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

struct Plan {
  Method method;
  Preconditioner preconditioner;
  double drop_tolerance = 0;
  double fill = 0;
  bool gathers =
      false;  ///< whether ILU takes all ranks' rows, since the blocks that they own might be singular

  friend bool operator==(const Plan&, const Plan&) = default;

  /// "cg with amg"
  std::string text() const;
};

inline bool needs_symmetry(Method method) {
  return method == Method::cg || method == Method::pipelined_cg || method == Method::minres;
}

/// The plans in the order in which they are tried; at least one. Choices that the options fix stay fixed.
std::vector<Plan> plans_for(const System& system, const SolveOptions& options);

/// The precisions that a plan runs in.
struct Precisions {
  Precision method;                    ///< of the Krylov method's matrix and vectors
  LevelPrecisions preconditioner;      ///< `mixed` leaves the choice to the direct solver
  Precision basis = Precision::mixed;  ///< of GMRES; `mixed` is that of its other vectors

  friend bool operator==(const Precisions&, const Precisions&) = default;

  /// All in one precision, as after a step up.
  static Precisions all(Precision precision) { return {precision, {precision}}; }
};

/// If a precision that was asked for cannot be had, a note says so.
Precisions first_precisions(const System& system, const SolveOptions& options, const Plan& plan,
                            std::vector<std::string>& notes);

}  // namespace lafem::detail
