// Solves on the mesh that LAFEM_BENCHMARK_MESH names. A name such as elasticity:1:2 gives the order of the
// elements and the refinements.
#include "coupled_systems.hpp"
#include "mesh_system.hpp"
#include "timed_solves.hpp"

#include <cstdio>
#include <cstdlib>

namespace lafem::bench {
namespace {

struct Case {
  const char* name;
  Discretisation kind;
};

constexpr Case cases[] = {
    {"poisson:1:3", {Equation::poisson, 1, 3}},       {"poisson:2:2", {Equation::poisson, 2, 2}},
    {"elasticity:1:2", {Equation::elasticity, 1, 2}}, {"elasticity:2:1", {Equation::elasticity, 2, 1}},
    {"convection:1:2", {Equation::convection, 1, 2}}, {"convection:1:3", {Equation::convection, 1, 3}},
};

void enter_case(const std::string& mesh, const Case& each) {
  const std::string name = each.name;
  const auto enter_solve = [&](const std::string& system_name, bool with_coordinates) {
    enter(Backend::cuda, "unstructured/" + system_name, [=](const Contest& c) {
      const MeshSystem system = assemble_on(c.context, mesh, each.kind);
      time_solve(c, system_name, system.a,
                 {.coordinates = with_coordinates ? system.coordinates : Coordinates{}},
                 std::to_string(system.a.rows()) + " rows");
    });
  };
  enter_solve(name, false);
  if (each.kind.equation != Equation::elasticity) return;
  enter_solve(name + "/coordinates", true);
  for (const Backend backend : {Backend::cuda, Backend::generic}) {
    enter(backend, "unstructured/" + name + "/refresh",
          [=](const Contest& c) { refresh_over_setup(c, assemble_on(c.context, mesh, each.kind).a, {}); });
  }
}

/// Stokes flow, Maxwell's equations, and the ten lowest modes of elasticity:2:1. None has a peer on the GPU.
void enter_coupled_cases(const std::string& mesh) {
  for (const auto& [name, assemble] : {std::pair{"stokes:2:2", &stokes_on}, {"maxwell:1:2", &maxwell_on}}) {
    enter(Backend::cuda, std::string("unstructured/") + name,
          [=, name = name, assemble = assemble](const Contest& c) {
            const auto [a, options] = assemble(c.context, mesh, 2);
            time_solve(c, name, a, options, std::to_string(a.rows()) + " rows");
          });
  }
  enter(Backend::cuda, "unstructured/modes:2:1", [=](const Contest& c) {
    const MeshSystem solid = assemble_on(c.context, mesh, {Equation::elasticity, 2, 1, true});
    std::string last;
    const auto once = [&] {
      const EigenResult<double> result = eigenpairs(solid.a, solid.mass.value(), {.count = 10});
      if (!result.solved()) throw Error(result.message);
      last = std::to_string(result.setup_seconds) + " + " + std::to_string(result.solve_seconds) + " s, " +
             std::to_string(result.iterations) + " iterations";
      return result.setup_seconds + result.solve_seconds;
    };
    c.time_alone(once, [&] { return "last " + last; });
  });
}

const bool unstructured_entered = [] {
  const char* const mesh = std::getenv("LAFEM_BENCHMARK_MESH");
  if (mesh == nullptr) {
    std::fputs("LAFEM_BENCHMARK_MESH names no Gmsh mesh, so the unstructured systems are left out\n", stderr);
    return false;
  }
  for (const Case& each : cases) enter_case(mesh, each);
  enter_coupled_cases(mesh);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
