// lafem poisson and lafem elasticity.
#include "../fem/bodies.hpp"
#include "../fem/box_mesh.hpp"
#include "../fem/gmsh.hpp"
#include "../fem/vtu.hpp"
#include "backend.hpp"
#include "flag_wording.hpp"
#include "input.hpp"
#include "output.hpp"
#include "progress_line.hpp"
#include "report.hpp"

namespace lafem::command {
namespace {

void check_mesh_arguments(const MeshArguments& arguments) {
  check_out_option(arguments.out, arguments.solver.json, {arguments.mesh});
  if (arguments.out && in_lower_case(*arguments.out).ends_with(".gz"))
    throw ArgumentError(fmt::format("--out {}: a .vtu file is not written compressed", *arguments.out));
  if (std::error_code error;
      arguments.system && (std::filesystem::create_directories(*arguments.system, error), error))
    throw FileError(
        fmt::format("--write-system {}: cannot make the folder: {}", *arguments.system, error.message()));
}

fem::Mesh read_mesh(const std::string& path, const Comm& comm) {
  std::vector<char> bytes;
  comm.on_first([&] {
    constexpr Index step = Index{1} << 22;
    InputFile file(path);
    for (Index got = step; got == step; bytes.resize(bytes.size() - step + got)) {
      bytes.resize(bytes.size() + step);
      got = file.read(&bytes[bytes.size() - step], step);
    }
  });
  bytes = comm.broadcast(std::move(bytes));
  return fem::parse_gmsh(path == "-" ? "standard input" : path, {bytes.data(), bytes.size()});
}

/// A command's work, once its mesh is ready.
struct MeshRun {
  template <class Work>
  auto with_progress(const Work& work) const {
    SolveOptions options = arguments.solver.options;
    const ProgressLine line(space.comm, options);
    return work(std::move(options));
  }

  /// Collects what the report says of the mesh and the system. The outcome is a Solution or Vibrations.
  template <class Outcome>
  SystemSummary summary_of(const Outcome& outcome, const Record& figures) const {
    SystemSummary summary{space.comm, outcome.unknowns, outcome.nonzeros, "assembled"};
    summary.figures = {{"mesh", space.mesh.name},
                       {"dimension", space.mesh.dimension},
                       {"order", space.order},
                       {"cells", static_cast<Index>(space.comm.sum(double(space.mesh.cell_count())))},
                       {"unknowns", outcome.unknowns}};
    summary.figures.update(figures);
    summary.figures.update({{"mesh_seconds", mesh_seconds}, {"assembly_seconds", outcome.assembly_seconds}});
    return summary;
  }

  const MeshArguments& arguments;
  const fem::Space& space;
  double mesh_seconds;
};

template <class Problem>
ExitStatus solve_on(const Problem& problem, const MeshRun& run) {
  const MeshArguments& arguments = run.arguments;
  const fem::Solution solution = run.with_progress(
      [&](SolveOptions options) { return problem.solve(run.space, std::move(options), arguments.system); });
  if (arguments.out) fem::write_vtu(*arguments.out, run.space, solution.fields);
  Record figures = Record::object();
  for (const auto& [name, value] : solution.figures) figures[name] = value;
  report(run.summary_of(solution, figures), arguments.solver, solution.result, report_stream(arguments.out));
  return arguments.solver.accepts(solution.result) ? success : not_converged;
}

ExitStatus find_modes(const fem::Elasticity& solid, int modes, const MeshRun& run) {
  const MeshArguments& arguments = run.arguments;
  const fem::Vibrations found = run.with_progress([&](SolveOptions options) {
    try {
      return solid.vibrate(run.space, modes, std::move(options), arguments.system);
    } catch (const ArgumentError& error) {
      throw ArgumentError(replaced(error.what(), "eigenpairs: the option count", "--modes"));
    }
  });
  if (arguments.out) fem::write_vtu(*arguments.out, run.space, found.shapes, found.frequencies);
  report(run.summary_of(found, {{"frequencies", found.frequencies}}), arguments.solver, found.result,
         "frequencies", report_stream(arguments.out));
  return arguments.solver.accepts(found.result) ? success : not_converged;
}

/// Reads and refines the mesh, and returns finish(problem, run).
template <class Problem, class Data, class BuiltIn, class Finish>
ExitStatus run_on_mesh(const MeshArguments& arguments, const Data& data, const BuiltIn& built_in,
                       const Comm& world, const Finish& finish) {
  world.on_first([&] { check_mesh_arguments(arguments); });
  const Comm comm = on_backend(world, arguments.solver.backend);
  const fem::Stopwatch watch;
  fem::Mesh mesh = arguments.mesh ? read_mesh(*arguments.mesh, comm) : built_in();
  fem::find_bodies(mesh);
  const Problem problem(mesh, data);
  const int order = arguments.order.value_or(mesh.given_order);
  const fem::Space space(comm, std::move(mesh), arguments.refinements, order, problem.unknowns_at_node());
  return finish(problem, MeshRun{arguments, space, watch.seconds(comm)});
}

}  // namespace

ExitStatus run(const MeshArguments& arguments, fem::PoissonData data, const Comm& world) {
  if (!arguments.mesh && data.dirichlet.empty() && data.neumann.empty() && !data.source) {
    if (world.rank() == 0)
      fmt::print(stderr,
                 "lafem: no mesh and no data given, so it is the unit cube with --source 1 --dirichlet 0\n");
    data.source = "1";
    data.dirichlet = {"0"};
  }
  return run_on_mesh<fem::Poisson>(
      arguments, data, [] { return fem::box_mesh({1, 1, 1}, {8, 8, 8}, true); }, world,
      solve_on<fem::Poisson>);
}

ExitStatus run(const MeshArguments& arguments, fem::ElasticityData data, const Comm& world) {
  if (!arguments.mesh && data.clamps.empty() && data.slips.empty()) data.clamps = {"left"};
  if (!arguments.mesh && data.tractions.empty() && !data.gravity && !data.modes) {
    if (world.rank() == 0)
      fmt::print(stderr,
                 "lafem: no mesh and no load given, so it is a cantilever with --traction right=0,0,-1e-4\n");
    data.tractions = {"right=0,0,-1e-4"};
  }
  return run_on_mesh<fem::Elasticity>(
      arguments, data, [] { return fem::box_mesh({20, 1, 1}, {40, 2, 2}, false); }, world,
      [&](const fem::Elasticity& solid, const MeshRun& on_mesh) {
        return data.modes ? find_modes(solid, *data.modes, on_mesh) : solve_on(solid, on_mesh);
      });
}

}  // namespace lafem::command
