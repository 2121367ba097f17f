#pragma once

#include <lafem/driver/plan.hpp>

namespace lafem::detail {

/// The plan's. Builds the hierarchy if it needs one and there is none. Throws Unusable.
Inverse make_preconditioner(const System& system, const SolveOptions& options, const Plan& plan,
                            Precision precision, const LevelPrecisions& levels,
                            std::optional<Hierarchy>& hierarchy);

}  // namespace lafem::detail
