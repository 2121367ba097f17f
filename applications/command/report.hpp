#pragma once

#include "commands.hpp"
#include "record.hpp"

#include <cstdio>

namespace lafem::command {

struct SystemSummary {
  Comm comm;
  Index rows;
  Index nonzeros;
  std::string rhs;
  Record figures = Record::object();  ///< whatever else the command has to say
};

/// The ranks on this backend. If `automatic` passes over a GPU that cannot be used, the first rank says why.
Comm on_backend(const Comm& world, Backend backend);

/// Prints a solve's outcome: notes and failures on standard error, and the rest as JSON or as text on
/// `stream`. Collective; the first rank prints.
void report(const SystemSummary& system, const SolverArguments& arguments, const SolveResult& result,
            std::FILE* stream);

/// The same for eigenvalues. The figures hold them, or the frequencies, as a list named `shown`.
template <class T>
void report(const SystemSummary& system, const SolverArguments& arguments, const EigenResult<T>& result,
            const std::string& shown, std::FILE* stream);

/// With each occurrence of the words replaced.
std::string replaced(std::string text, std::string_view words, std::string_view others);

/// A message of the library's in which each "the option ..." that has a flag is named by that.
std::string options_as_flags(std::string message);

/// The library's advice, with its options as flags.
std::string in_flags(std::string message);

}  // namespace lafem::command
