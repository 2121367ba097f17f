// The command line's grammar, and the exit status for each kind of failure.
#include "commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <new>
#include <vector>

namespace lafem::command {
namespace {

template <class Choice>
void add_choice(CLI::App& app, const std::string& flag, Choice& choice, const std::vector<Choice>& known,
                const std::string& help) {
  std::map<std::string, Choice> by_name;
  std::string names;
  for (const Choice value : known) {
    by_name.emplace(to_string(value), value);
    names += fmt::format("{}{}", names.empty() ? "" : "|", to_string(value));
  }
  const auto choose = [=, &choice](const std::string& name) {
    if (!by_name.contains(name))
      throw CLI::ValidationError(flag, fmt::format("'{}' is none of {}", name, names));
    choice = by_name.at(name);
  };
  app.add_option_function<std::string>(flag, choose, help)
      ->type_name(names)
      ->default_str(std::string(to_string(choice)));
}

void add_solver_options(CLI::App& app, SolverArguments& arguments) {
  for (const OptionDescription& option : describe_options()) {
    const auto set = [&arguments, name = option.name](const std::string& text) {
      try {
        set_option(arguments.options, name, text);
      } catch (const ArgumentError& error) {
        throw CLI::ValidationError(std::string("--") + error.what());
      }
    };
    app.add_option_function<std::string>("--" + option.name, set, option.help)->type_name(option.values);
  }
  add_choice(app, "--backend", arguments.backend, {Backend::automatic, Backend::generic, Backend::cuda},
             "Where to run; generic is the CPU");
  app.add_flag("--json", arguments.json, "Print the result as one JSON object");
}

template <class Command>
ExitStatus on_first(const Comm& world, const Command& command) {
  ExitStatus status = success;
  world.on_first([&] { status = command(); });
  return world.broadcast(status);
}

void add_solve(CLI::App& solve_app, SolveArguments& solve) {
  solve_app
      .add_option("matrix", solve.matrix,
                  "A in Matrix Market, plain or gzipped, or FILE.lafem[:NAME]; - is standard input")
      ->type_name("A.mtx");
  solve_app
      .add_option(
          "--problem", solve.problem,
          "A built-in matrix instead: laplace7, q1, rough, tets, aniso, jumps or elasticity, on N^3 nodes")
      ->type_name("NAME:N");
  solve_app.add_option("--rhs", solve.rhs, "b, in one column or several; the default is A times ones")
      ->type_name("b.mtx|random");
  solve_app.add_option("--out", solve.out, "Where to write x")->type_name("x.mtx");
  solve_app
      .add_option("--coordinates", solve.coordinates,
                  "Multigrid: a row for each node, for the rigid-body modes")
      ->type_name("FILE");
  solve_app.add_option("--near-null-space", solve.near_null_space, "Multigrid: a column for each vector")
      ->type_name("FILE");
  solve_app
      .add_option("--prolongation", solve.prolongations, "Multigrid: your own transfers, the finest first")
      ->type_name("P.mtx")
      ->allow_extra_args(false);
  add_solver_options(solve_app, solve.solver);
}

int parse_and_run(int argc, char** argv, const Comm& world) {
  CLI::App app("Linear algebra for finite-element codes, on the CPU and on CUDA.", "lafem");
  app.set_version_flag("--version", fmt::format("lafem {}", version));
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 success, 1 not converged, 2 bad input or usage, 3 resource or device failure.");

  SolveArguments solve;
  CLI::App& solve_app = *app.add_subcommand("solve", "Solve A x = b");
  add_solve(solve_app, solve);

  ConvertArguments convert;
  CLI::App& convert_app =
      *app.add_subcommand("convert", "Write a matrix or vector again, in standard form or another format");
  convert_app
      .add_option("in", convert.in, "Matrix Market, FILE.lafem[:NAME], or .exp or .txt; - is standard input")
      ->required();
  convert_app
      .add_option("out", convert.out,
                  "Its name gives the format, and .gz compresses text; - is standard output")
      ->required();

  InfoArguments info;
  CLI::App& info_app = *app.add_subcommand("info", "Describe a file, or this build and machine");
  info_app.add_option("file", info.file, "Any file that convert takes; - is standard input");
  info_app.add_flag("--json", info.json, "Print one JSON object");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return world.rank() == 0 ? app.exit(request) : success;
  } catch (const CLI::ParseError& error) {
    throw ArgumentError(fmt::format("{}; see lafem --help", error.what()));
  }
  if (solve_app.parsed()) return run(solve, world);
  if (convert_app.parsed()) return on_first(world, [&] { return run(convert); });
  if (info_app.parsed()) return on_first(world, [&] { return run(info); });
  if (world.rank() == 0) fmt::print(stderr, "{}", app.help());
  return bad_input;
}

}  // namespace
}  // namespace lafem::command

int main(int argc, char** argv) {
  using namespace lafem::command;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails the write, which cleans up and says so
  bool speaks = true;             // all ranks throw the same error, and the first reports it
  const auto report = [&](const char* message, ExitStatus status) -> int {
    if (speaks) std::fprintf(stderr, "lafem: %s\n", message);
    return status;
  };
  try {
    const auto world = lafem::Comm::world(lafem::Backend::generic);
    speaks = world.rank() == 0;
    const int status = world.together([&] { return parse_and_run(argc, argv, world); });
    return std::fflush(stdout) == 0 ? status : report("cannot write to standard output", resource_failure);
  } catch (const lafem::ArgumentError& error) {
    return report(error.what(), bad_input);
  } catch (const lafem::FileError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of host memory", resource_failure);
  } catch (const std::exception& error) {
    return report(error.what(), resource_failure);
  }
}
