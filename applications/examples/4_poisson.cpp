// Assemble, filter and solve: -div grad u = 1 on the unit square, with u = 0 on its boundary.
#include "square.hpp"

#include <cmath>
#include <cstdio>

using namespace lafem;

int main() try {
  const Context context;
  const Square mesh(200);
  const Elements cells(context, mesh.size(), 3, mesh.triangles);
  const Integrator integrate(cells, DenseVector<double>(context, mesh.coordinates),
                             Square::linear_triangle());
  const DenseVector<double> one(context, std::vector{1.0});  // a coefficient that is the same everywhere

  auto a = SparseMatrixCSR<double>::from_elements({cells});
  DenseVector<double> b(context, mesh.size());
  Assembler<double>(a, cells).add(integrate.diffusion(one));
  add_element_vectors(b, cells, integrate.load(one));

  DenseVector<double> u(context, mesh.size());
  const SolveResult result = solve(a, u, b, {.filter = UnitFilter(context, mesh.size(), mesh.boundary)});

  const double peak = u.max().value;
  std::printf("%ld iterations; the peak is %.6f\n", result.iterations, peak);
  return result.converged() && std::abs(peak - 0.0736714) < 1e-5 ? 0 : 1;  // by Fourier's series
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
