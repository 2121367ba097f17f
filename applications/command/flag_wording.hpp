// The library's messages name options as a program sets them. The command names them by its flags.
#pragma once

#include <string>
#include <string_view>

namespace lafem::command {

/// Returns the text with `others` in place of each occurrence of `words`.
std::string replaced(std::string text, std::string_view words, std::string_view others);

/// Rewords an error or a note, so that each "the option ..." that has a flag is named by that flag.
std::string options_as_flags(std::string message);

/// Rewords advice in the same way, and also names the flags for the solver, the preconditioner and the
/// limits.
std::string in_flags(std::string message);

}  // namespace lafem::command
