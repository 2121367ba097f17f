// The heat equation u' = k(t) div grad u, with new values in each step and a restart from a checkpoint.
#include "square.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace lafem;

constexpr double step = 0.001;
double conductivity(double time) { return 1 + 20 * time; }

/// Backward Euler: (M + step k K) u' = M u.
void advance(const Square& mesh, DenseVector<double>& u, double time, int steps) {
  const Context& context = u.context();
  const Elements cells(context, mesh.size(), 3, mesh.triangles);
  const Integrator integrate(cells, DenseVector<double>(context, mesh.coordinates),
                             Square::linear_triangle());
  const DenseVector<double> one(context, std::vector{1.0});
  const DenseVector<double> stiffness = integrate.diffusion(one);
  auto mass = SparseMatrixCSR<double>::from_elements({cells});
  Assembler<double>(mass, cells).add(integrate.mass(one));
  auto a = mass.clone();
  const Assembler<double> assembler(a, cells);

  std::optional<Solver<double>> solver;
  DenseVector<double> b(context, u.size());
  for (int k = 1; k <= steps; ++k) {
    a.values().copy(mass.values());
    assembler.add(stiffness, step * conductivity(time + k * step));
    if (solver) solver->refresh(a);  // multigrid keeps its transfers
    else solver.emplace(a, SolveOptions{.filter = UnitFilter(context, u.size(), mesh.boundary)});
    mass.apply(b, u);
    if (const SolveResult result = solver->solve(u, b); !result.converged()) throw Error(result.message);
  }
}

int main() try {
  using std::numbers::pi;
  const Context context;
  const Square mesh(100);
  std::vector<double> start(mesh.size());
  for (Index i = 0; i < mesh.size(); ++i)
    start[i] = std::sin(pi * mesh.coordinates[3 * i]) * std::sin(pi * mesh.coordinates[3 * i + 1]);
  DenseVector<double> u(context, start);
  advance(mesh, u, 0, 10);

  CheckpointWriter writer("heat.lafem");
  writer.add("u", u);
  writer.add("time", 10 * step);
  writer.commit();

  // A later run may go on from here, on any backend.
  const CheckpointReader reader("heat.lafem");
  auto restored = reader.read<DenseVector<double>>(context, "u");
  advance(mesh, restored, reader.read<double>(context, "time"), 10);
  std::filesystem::remove("heat.lafem");

  double expected = 1;  // the start is an eigenfunction
  for (int k = 1; k <= 20; ++k) expected /= 1 + 2 * pi * pi * step * conductivity(k * step);
  std::printf("the peak has fallen to %.5f; without a mesh it would be %.5f\n", restored.max().value,
              expected);
  return std::abs(restored.max().value - expected) < 2e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
