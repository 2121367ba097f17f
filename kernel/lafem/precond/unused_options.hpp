#pragma once

#include <lafem/solver/options.hpp>

namespace lafem::detail {

/// The options which were given and which this preconditioner does not use.
std::vector<std::string_view> unused_options(const SolveOptions& options, Preconditioner used);

/// A note that names them; nothing if there are none.
std::optional<std::string> unused_options_note(const SolveOptions& options, Preconditioner used);

}  // namespace lafem::detail
