#pragma once

#include <lafem/solver/options.hpp>

namespace lafem::detail {

/// A note that names the options which were given and which this preconditioner does not use; nothing if
/// there are none.
std::optional<std::string> unused_options_note(const SolveOptions& options, Preconditioner used);

}  // namespace lafem::detail
