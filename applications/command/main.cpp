// The command line's grammar, and the exit status for each kind of failure.
#include "commands.hpp"
#include "flag_wording.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <omp.h>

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
        arguments.has_tolerance = arguments.has_tolerance || name == "tol";
      } catch (const ArgumentError& error) {
        throw CLI::ValidationError(std::string("--") + error.what());
      }
    };
    std::string values = option.values;
    const std::string_view for_programs = "|user";
    if (const auto place = values.find(for_programs); place != std::string::npos)
      values.erase(place, for_programs.size());
    app.add_option_function<std::string>("--" + option.name, set, option.help)->type_name(values);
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

void add_side_files(CLI::App& app, SideFiles& files) {
  app.add_option("--coordinates", files.coordinates,
                 "A row for each node of a solid, or for each vertex of --gradient")
      ->type_name("FILE");
  app.add_option("--near-null-space", files.near_null_space, "Multigrid: a column for each vector")
      ->type_name("FILE");
  app.add_option("--prolongation", files.prolongations, "Multigrid: your own transfers, the finest first")
      ->type_name("P.mtx")
      ->allow_extra_args(false);
  app.add_option("--precond-matrix", files.preconditioner_matrix,
                 "A matrix to build the preconditioner from, in place of A")
      ->type_name("P.mtx");
}

void add_solve(CLI::App& solve_app, SolveArguments& solve) {
  solve_app
      .add_option("matrix", solve.matrix,
                  "A in Matrix Market, PETSc binary, Rutherford-Boeing, hypre IJ or triplets, plain or "
                  "gzipped; or FILE.lafem[:NAME]; - is standard input")
      ->type_name("A.mtx");
  solve_app
      .add_option(
          "--problem", solve.problem,
          "A built-in matrix instead: laplace7, q1, rough, tets, aniso, jumps or elasticity, on N^3 nodes")
      ->type_name("NAME:N");
  solve_app
      .add_option(
          "--rhs", solve.rhs,
          "b, in one column or several; the default is the one in the matrix file, or else A times ones")
      ->type_name("b.mtx|random");
  solve_app.add_option("--out", solve.out, "Where to write x")->type_name("x.mtx");
  add_side_files(solve_app, solve.side);
  solve_app
      .add_option("--fields", solve.side.fields,
                  "Field split: the number of each row's field, the multipliers' the highest")
      ->type_name("FILE");
  solve_app
      .add_option("--schur-matrix", solve.side.schur_matrix,
                  "Field split: about the last field's Schur complement, such as its mass matrix")
      ->type_name("M.mtx");
  solve_app
      .add_option("--gradient", solve.side.gradient,
                  "Edge elements: the discrete gradient, edges by vertices")
      ->type_name("G.mtx");
  add_solver_options(solve_app, solve.solver);
}

void add_eigen(CLI::App& app, EigenArguments& eigen) {
  app.add_option("matrix", eigen.matrix, "K, in any file that solve takes")->type_name("K.mtx")->required();
  app.add_option("--mass", eigen.mass, "M; the default is the identity")->type_name("M.mtx");
  app.add_option("--count", eigen.count, "How many eigenvalues")->type_name("N")->capture_default_str();
  app.add_option("--near", eigen.near, "Those nearest to this, in place of the lowest")->type_name("SHIFT");
  app.add_option("--out", eigen.out, "Where to write the vectors, a column for each")->type_name("modes.mtx");
  add_side_files(app, eigen.side);
  add_solver_options(app, eigen.solver);
  app.footer("--tol bounds |Kx - wMx| / (|w| |Mx|) of each pair. The options of preconditioners are for K.");
}

void add_mesh_options(CLI::App& app, MeshArguments& arguments) {
  app.add_option("mesh", arguments.mesh, "A Gmsh file; without one, a built-in mesh serves")
      ->type_name("MESH");
  app.add_option("--refine", arguments.refinements, "Split each cell, so many times")
      ->type_name("K")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  app.add_option("--order", arguments.order, "Of the elements; the default is the mesh's")
      ->type_name("1|2")
      ->check(CLI::Range(1, 2).description(""));
  app.add_option("--out", arguments.out, "Where to write the mesh with the solution")->type_name("u.vtu");
  app.add_option("--write-system", arguments.system, "A folder for the assembled system, in Matrix Market")
      ->type_name("FOLDER");
  add_solver_options(app, arguments.solver);
}

void add_repeated(CLI::App& app, const std::string& flag, std::vector<std::string>& values,
                  const std::string& form, const std::string& help) {
  // One by one, as CLI11 would split a list in brackets.
  app.add_option_function<std::string>(
         flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->type_name(form)
      ->trigger_on_parse();
}

void add_poisson(CLI::App& app, fem::PoissonData& data) {
  add_repeated(app, "--dirichlet", data.dirichlet, "[GROUP=]EXPR",
               "u on a group, or on the whole boundary; with none, u has a mean of zero");
  add_repeated(app, "--neumann", data.neumann, "GROUP=EXPR",
               "k du/dn, along the outward normal; the default is 0");
  add_repeated(app, "--coefficient", data.coefficients, "[GROUP=]EXPR", "k; the default is 1");
  app.add_option("--source", data.source, "f; the default is 0")->type_name("EXPR");
  app.add_option("--exact", data.exact, "A solution to take the L2 error from")->type_name("EXPR");
  app.footer(
      "An EXPR is in x, y and z, such as 'x<=0.5 ? sin(pi*y) : 0'. A GROUP is a name or a number. Options "
      "with one may repeat.");
}

void add_elasticity(CLI::App& app, fem::ElasticityData& data) {
  add_repeated(app, "--material", data.materials, "[GROUP=]E,NU[,DENSITY]", "The default is 1,0.3,1");
  add_repeated(app, "--clamp", data.clamps, "GROUP", "No displacement");
  add_repeated(app, "--slip", data.slips, "GROUP", "No displacement along the normal");
  add_repeated(app, "--traction", data.tractions, "GROUP=X,Y[,Z]", "A force on each unit of area");
  app.add_option("--gravity", data.gravity, "An acceleration")->type_name("X,Y[,Z]");
  app.add_option("--modes", data.modes,
                 "Find so many natural frequencies and mode shapes, in place of a displacement")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""));
  app.footer("A GROUP is a name or a number. Options with one may repeat.");
}

/// MPI starts only once there is work for it, so that a rank of another program can ask for --version.
int parse_and_run(int argc, char** argv, const std::function<const Comm&()>& start_ranks) {
  CLI::App app("Linear algebra for finite-element codes, on the CPU and on CUDA.", "lafem");
  app.set_version_flag("--version", fmt::format("lafem {}", version));
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 success, 1 not solved, 2 bad input or usage, 3 resource or device failure.");

  SolveArguments solve;
  CLI::App& solve_app = *app.add_subcommand("solve", "Solve A x = b");
  add_solve(solve_app, solve);

  EigenArguments eigen;
  CLI::App& eigen_app = *app.add_subcommand("eigen", "Find eigenvalues of K x = w M x");
  add_eigen(eigen_app, eigen);

  MeshArguments on_mesh;
  fem::PoissonData poisson;
  CLI::App& poisson_app = *app.add_subcommand("poisson", "Solve -div(k grad u) = f on a mesh");
  add_poisson(poisson_app, poisson);
  add_mesh_options(poisson_app, on_mesh);

  fem::ElasticityData elasticity;
  CLI::App& elasticity_app = *app.add_subcommand(
      "elasticity", "Find the displacement and stress of a loaded solid, or its vibrations");
  add_elasticity(elasticity_app, elasticity);
  add_mesh_options(elasticity_app, on_mesh);

  ConvertArguments convert;
  CLI::App& convert_app =
      *app.add_subcommand("convert", "Write a matrix or vector again, in standard form or another format");
  convert_app.add_option("in", convert.in, "Any file that solve takes; - is standard input")->required();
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
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    start_ranks();
    throw ArgumentError(fmt::format("{}; see lafem --help", error.what()));
  }
  const Comm& world = start_ranks();
  return world.together([&] {
    if (solve_app.parsed()) return run(solve, world);
    if (eigen_app.parsed()) return run(eigen, world);
    if (poisson_app.parsed()) return run(on_mesh, poisson, world);
    if (elasticity_app.parsed()) return run(on_mesh, elasticity, world);
    if (convert_app.parsed()) return on_first(world, [&] { return run(convert); });
    if (info_app.parsed()) return on_first(world, [&] { return run(info); });
    if (world.rank() == 0) fmt::print(stderr, "{}", app.help());
    return bad_input;
  });
}

int run_and_report(int argc, char** argv) {
  std::optional<Comm> world;
  const auto start_ranks = [&]() -> const Comm& {
    const Comm& all = world.emplace(Comm::world(Backend::generic));
    omp_set_num_threads(cpu_threads());  // for the command's own loops
    return all;
  };
  const auto report = [&](const char* message, ExitStatus status) -> int {
    if (!world || world->rank() == 0)
      std::fprintf(stderr, "lafem: %s\n", message);  // all ranks throw the same error
    return status;
  };
  try {
    const int status = parse_and_run(argc, argv, start_ranks);
    return std::fflush(stdout) == 0 ? status : report("cannot write to standard output", resource_failure);
  } catch (const ArgumentError& error) {
    return report(options_as_flags(error.what()).c_str(), bad_input);
  } catch (const PivotError& error) {
    return report(error.what(), not_converged);
  } catch (const FileError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of host memory", resource_failure);
  } catch (const std::exception& error) {
    return report(error.what(), resource_failure);
  }
}

}  // namespace
}  // namespace lafem::command

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails the write, which cleans up and says so
  const int status = lafem::command::run_and_report(argc, argv);
  lafem::Comm::finalize();
  return status;
}
