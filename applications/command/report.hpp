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

/// The same for eigenvalues. The figures hold them, or the frequencies, as a list named `shown`.
template <class T>
void report(const SystemSummary& system, const SolverArguments& arguments, const EigenResult<T>& result,
            const std::string& shown, std::FILE* stream);

}  // namespace lafem::command
