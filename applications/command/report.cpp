#include "report.hpp"

namespace lafem::command {
namespace {

std::string headline(const SolverArguments& arguments, const SolveResult& result) {
  if (result.converged()) return "converged";
  return arguments.accepts(result) ? "solved to the floor of rounding"
                                   : fmt::format("not converged ({})", to_string(result.status));
}

Record record_of(const SystemSummary& system, const SolveOptions& options, const SolveResult& result) {
  Record levels = Record::array();
  for (const LevelSummary& level : result.levels)
    levels.push_back(
        {{"rows", level.rows}, {"nonzeros", level.nonzeros}, {"precision", to_string(level.precision)}});
  return {{"converged", result.converged()},
          {"solved", result.solved()},
          {"status", to_string(result.status)},
          {"message", in_flags(result.message)},
          {"iterations", result.iterations},
          {"relative_residual", result.relative_residual},
          {"backward_error", result.backward_error},
          {"tolerance", options.tolerance},
          {"rows", system.rows},
          {"nonzeros", system.nonzeros},
          {"rhs", system.rhs},
          {"backend", to_string(system.comm.context().backend())},
          {"device", system.comm.context().description()},
          {"ranks", system.comm.size()},
          {"solver", to_string(result.method)},
          {"preconditioner", to_string(result.preconditioner)},
          {"precision", to_string(result.precision)},
          {"setup_seconds", result.setup_seconds},
          {"solve_seconds", result.solve_seconds},
          {"notes", result.notes},
          {"levels", levels},
          {"history", result.history}};
}

}  // namespace

std::string in_flags(std::string message) {
  for (const auto& [words, flag] : {std::pair<std::string, std::string>{"the solver ", "--solver "},
                                    {"with the preconditioner ", "--precond "},
                                    {"try the preconditioner ", "try --precond "},
                                    {"a higher limit", "a larger --max-iter"},
                                    {"a tolerance", "a --tol"},
                                    {"the coordinates of its nodes", "--coordinates"},
                                    {"more fill", "a larger --fill"}}) {
    if (const auto place = message.find(words); place != std::string::npos)
      message.replace(place, words.size(), flag);
  }
  return message;
}

void report(const SystemSummary& system, const SolverArguments& arguments, const SolveResult& result,
            std::FILE* stream) {
  const MessageCounts sent = system.comm.message_counts();
  const auto most = [&](Index own) { return static_cast<Index>(system.comm.max(double(own))); };
  const Record counts{
      {"messages", most(sent.messages)}, {"bytes", most(sent.bytes)}, {"allreduces", sent.allreduces}};
  if (system.comm.rank() != 0) return;

  for (const std::string& note : result.notes) fmt::print(stderr, "lafem: {}\n", note);
  if (!arguments.accepts(result)) fmt::print(stderr, "lafem: not converged: {}\n", in_flags(result.message));
  if (arguments.json) {
    Record record = record_of(system, arguments.options, result);
    record["communication"] = counts;
    record.update(system.figures);
    return print_json(record);
  }
  for (const auto& [name, value] : system.figures.items()) {
    fmt::print(stream, "{:<18}{}\n", name + ":",
               value.is_number_float()
                   ? fmt::format("{:.{}g}", double(value), name.ends_with("seconds") ? 3 : 10)
                   : (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  fmt::print(stream,
             "{} after {} iteration{}: relative residual {:.2e}\n"
             "{} rows, {} nonzeros; {} with preconditioner {}{}, {} precision\n"
             "set-up {:.3g} s, solve {:.3g} s on {}{}\n",
             headline(arguments, result), result.iterations, result.iterations == 1 ? "" : "s",
             result.relative_residual, system.rows, system.nonzeros, to_string(result.method),
             to_string(result.preconditioner),
             result.levels.size() > 1 ? fmt::format(" on {} levels", result.levels.size()) : "",
             to_string(result.precision), result.setup_seconds, result.solve_seconds,
             system.comm.size() > 1 ? fmt::format("{} ranks, the first on ", system.comm.size()) : "",
             system.comm.context().description());
}

}  // namespace lafem::command
