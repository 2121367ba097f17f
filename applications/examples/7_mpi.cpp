// Example 4 under mpirun. Each rank assembles a strip of the mesh, and a Gate joins the strips.
#include "square.hpp"

#include <cmath>
#include <cstdio>

using namespace lafem;

int main() try {
  const Comm comm = Comm::world();  // or Comm(your_communicator), with <lafem/mpi.hpp>
  const Context local = comm.context().local();
  constexpr int n = 200;
  const Square mesh(n, n * comm.rank() / comm.size(), n * (comm.rank() + 1) / comm.size());

  const Elements cells(local, mesh.size(), 3, mesh.triangles);
  const Integrator integrate(cells, DenseVector<double>(local, mesh.coordinates), Square::linear_triangle());
  const DenseVector<double> one(local, std::vector{1.0});
  auto stiffness = SparseMatrixCSR<double>::from_elements({cells});
  DenseVector<double> load(local, mesh.size());
  Assembler<double>(stiffness, cells).add(integrate.diffusion(one));
  add_element_vectors(load, cells, integrate.load(one));

  const Gate gate(comm.context(), mesh.ids);
  gate.sync_0(load);
  const GlobalMatrix<double> a = gate.distributed(stiffness);
  const DenseVector<double> b = gate.distributed(load);
  std::vector<Index> fixed;
  for (const int node : mesh.boundary) {
    if (gate.own_place(node) >= 0) fixed.push_back(gate.own_place(node));
  }

  DenseVector<double> u(comm.context(), b.size());
  const SolveResult result = solve(a, u, b, {.filter = UnitFilter(comm.context(), b.size(), fixed)});

  const double peak = u.max().value;  // over all ranks
  if (comm.rank() == 0)
    std::printf("%ld iterations on %d ranks; the peak is %.6f\n", result.iterations, comm.size(), peak);
  return result.converged() && std::abs(peak - 0.0736714) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
