#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

/// The Setup of a plan's preconditioner. The system and the options must outlive it. Collective.
std::unique_ptr<Setup> make_setup_for(const System& system, const SolveOptions& options, const Plan& plan);

}  // namespace lafem::detail
