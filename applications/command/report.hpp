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

/// Prints a solve's outcome: notes and failures on standard error, and the rest as JSON or as text on
/// `stream`. Collective; the first rank prints.
void report(const SystemSummary& system, const SolverArguments& arguments, const SolveResult& result,
            std::FILE* stream);

/// The library's advice, with its options as flags.
std::string in_flags(std::string message);

}  // namespace lafem::command
