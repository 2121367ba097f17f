// What `mixed` means.
#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

/// The precisions that a plan runs in.
struct Precisions {
  Precision method;                    ///< of the Krylov method's matrix and vectors
  LevelPrecisions preconditioner;      ///< `mixed` leaves the choice to the direct solver
  Precision basis = Precision::mixed;  ///< of GMRES; `mixed` is that of its other vectors

  friend bool operator==(const Precisions&, const Precisions&) = default;

  /// All in one precision, as after a step up.
  static Precisions all(Precision precision) { return {precision, {precision}}; }
};

/// Whether the method is to work on the rows scaled to like size. Else it would never see the small ones.
bool weighs_rows(const System& system, Method method);

/// If a precision that was asked for cannot be had, a note says so.
Precisions first_precisions(const System& system, const SolveOptions& options, const Plan& plan,
                            std::vector<std::string>& notes);

}  // namespace lafem::detail
