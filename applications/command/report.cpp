#include "flag_wording.hpp"
#include "report.hpp"

#include <algorithm>

namespace lafem::command {
namespace {

template <class Result>
std::string headline(const SolverArguments& arguments, const Result& result) {
  if (result.converged()) return "converged";
  return arguments.accepts(result) ? "solved to the floor of rounding"
                                   : fmt::format("not converged ({})", to_string(result.status));
}

template <class Result>
std::vector<std::string> notes_of(const Result& result) {
  std::vector<std::string> notes(result.notes.size());
  std::ranges::transform(result.notes, notes.begin(), options_as_flags);
  return notes;
}

template <class Result>
void print_remarks(const SolverArguments& arguments, const Result& result) {
  for (const std::string& note : notes_of(result)) fmt::print(stderr, "lafem: {}\n", note);
  if (!arguments.accepts(result)) fmt::print(stderr, "lafem: not converged: {}\n", in_flags(result.message));
}

void print_figures(const Record& figures, std::FILE* stream) {
  for (const auto& [name, value] : figures.items()) {
    if (value.is_array()) continue;
    fmt::print(stream, "{:<18}{}\n", name + ":",
               value.is_number_float()
                   ? fmt::format("{:.{}g}", double(value), name.ends_with("seconds") ? 3 : 10)
                   : (value.is_string() ? value.get<std::string>() : value.dump()));
  }
}

std::string place_of(const Comm& comm) {
  return (comm.size() > 1 ? fmt::format("{} ranks, the first on ", comm.size()) : "") +
         comm.context().description();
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
          {"notes", notes_of(result)},
          {"levels", levels},
          {"history", result.history}};
}

}  // namespace

void report(const SystemSummary& system, const SolverArguments& arguments, const SolveResult& result,
            std::FILE* stream) {
  const MessageCounts sent = system.comm.message_counts();
  const auto most = [&](Index own) { return static_cast<Index>(system.comm.max(double(own))); };
  const Record counts{
      {"messages", most(sent.messages)}, {"bytes", most(sent.bytes)}, {"allreduces", sent.allreduces}};
  if (system.comm.rank() != 0) return;

  print_remarks(arguments, result);
  if (arguments.json) {
    Record record = record_of(system, arguments.options, result);
    record["communication"] = counts;
    record.update(system.figures);
    return print_json(record);
  }
  print_figures(system.figures, stream);
  fmt::print(stream,
             "{} after {} iteration{}: relative residual {:.2e}\n"
             "{} rows, {} nonzeros; {} with preconditioner {}{}, {} precision\n"
             "set-up {:.3g} s, solve {:.3g} s on {}\n",
             headline(arguments, result), result.iterations, result.iterations == 1 ? "" : "s",
             result.relative_residual, system.rows, system.nonzeros, to_string(result.method),
             to_string(result.preconditioner),
             result.levels.size() > 1 ? fmt::format(" on {} levels", result.levels.size()) : "",
             to_string(result.precision), result.setup_seconds, result.solve_seconds, place_of(system.comm));
}

template <class T>
void report(const SystemSummary& system, const SolverArguments& arguments, const EigenResult<T>& result,
            const std::string& shown, std::FILE* stream) {
  if (system.comm.rank() != 0) return;
  print_remarks(arguments, result);
  if (arguments.json) {
    Record record{{"converged", result.converged()},
                  {"solved", result.solved()},
                  {"status", to_string(result.status)},
                  {"message", in_flags(result.message)},
                  {"iterations", result.iterations},
                  {"eigenvalues", result.values},
                  {"residuals", result.residuals},
                  {"tolerance", arguments.options.tolerance},
                  {"rows", system.rows},
                  {"nonzeros", system.nonzeros},
                  {"backend", to_string(system.comm.context().backend())},
                  {"device", system.comm.context().description()},
                  {"ranks", system.comm.size()},
                  {"preconditioner", to_string(result.preconditioner)},
                  {"setup_seconds", result.setup_seconds},
                  {"solve_seconds", result.solve_seconds},
                  {"notes", notes_of(result)}};
    record.update(system.figures);
    return print_json(record);
  }
  print_figures(system.figures, stream);
  fmt::print(stream, "{:>5}  {:<22}residual\n", "", shown);
  for (std::size_t k = 0; k < result.values.size(); ++k)
    fmt::print(stream, "{:>5}  {:<22.12g}{:.2e}\n", k + 1, double(system.figures[shown][k]),
               result.residuals[k]);
  fmt::print(stream,
             "{} after {} iteration{}\n"
             "{} rows, {} nonzeros; LOBPCG with preconditioner {}\n"
             "set-up {:.3g} s, solve {:.3g} s on {}\n",
             headline(arguments, result), result.iterations, result.iterations == 1 ? "" : "s", system.rows,
             system.nonzeros, to_string(result.preconditioner), result.setup_seconds, result.solve_seconds,
             place_of(system.comm));
}

template void report(const SystemSummary&, const SolverArguments&, const EigenResult<double>&,
                     const std::string&, std::FILE*);
template void report(const SystemSummary&, const SolverArguments&, const EigenResult<std::complex<double>>&,
                     const std::string&, std::FILE*);

}  // namespace lafem::command
