// lafem poisson and lafem elasticity.
#include "../fem/bodies.hpp"
#include "../fem/box_mesh.hpp"
#include "../fem/gmsh.hpp"
#include "../fem/vtu.hpp"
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

template <class Problem, class Data, class BuiltIn>
ExitStatus run_on_mesh(const MeshArguments& arguments, const Data& data, const BuiltIn& built_in,
                       const Comm& world) {
  world.on_first([&] { check_mesh_arguments(arguments); });
  const Comm comm = world.on(arguments.solver.backend);
  const fem::Stopwatch watch;
  fem::Mesh mesh = arguments.mesh ? read_mesh(*arguments.mesh, comm) : built_in();
  fem::find_bodies(mesh);
  const Problem problem(mesh, data);
  const int order = arguments.order.value_or(mesh.given_order);
  const fem::Space space(comm, std::move(mesh), arguments.refinements, order, problem.unknowns_at_node());
  const double mesh_seconds = watch.seconds(comm);

  const fem::Solution solution = [&] {
    SolveOptions options = arguments.solver.options;
    ProgressLine line(comm, options);
    return problem.solve(space, std::move(options));
  }();
  if (arguments.out) fem::write_vtu(*arguments.out, space, solution.fields);

  SystemSummary summary{comm, solution.unknowns, solution.nonzeros, "assembled"};
  summary.figures = {{"mesh", space.mesh.name},
                     {"dimension", space.mesh.dimension},
                     {"order", order},
                     {"cells", static_cast<Index>(comm.sum(double(space.mesh.cell_count())))},
                     {"unknowns", solution.unknowns}};
  for (const auto& [name, value] : solution.figures) summary.figures[name] = value;
  summary.figures.update({{"mesh_seconds", mesh_seconds}, {"assembly_seconds", solution.assembly_seconds}});
  report(summary, arguments.solver, solution.result,
         arguments.out && is_standard_output(*arguments.out) ? stderr : stdout);
  return arguments.solver.accepts(solution.result) ? success : not_converged;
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
      arguments, data, [] { return fem::box_mesh({1, 1, 1}, {8, 8, 8}, true); }, world);
}

ExitStatus run(const MeshArguments& arguments, fem::ElasticityData data, const Comm& world) {
  if (!arguments.mesh && data.clamps.empty() && data.slips.empty()) data.clamps = {"left"};
  if (!arguments.mesh && data.tractions.empty() && !data.gravity) {
    if (world.rank() == 0)
      fmt::print(stderr,
                 "lafem: no mesh and no load given, so it is a cantilever with --traction right=0,0,-1e-4\n");
    data.tractions = {"right=0,0,-1e-4"};
  }
  return run_on_mesh<fem::Elasticity>(
      arguments, data, [] { return fem::box_mesh({20, 1, 1}, {40, 2, 2}, false); }, world);
}

}  // namespace lafem::command
