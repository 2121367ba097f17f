// The lowest tones of a square membrane that is held at its edge: K u = w M u, where w is pi^2 (i^2 + j^2).
#include "square.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace lafem;

int main() try {
  const Context context;
  const Square mesh(150);
  const Elements cells(context, mesh.size(), 3, mesh.triangles);
  const Integrator integrate(cells, DenseVector<double>(context, mesh.coordinates),
                             Square::linear_triangle());
  const DenseVector<double> one(context, std::vector{1.0});
  auto stiffness = SparseMatrixCSR<double>::from_elements({cells});
  auto mass = stiffness.clone();
  Assembler<double>(stiffness, cells).add(integrate.diffusion(one));
  Assembler<double>(mass, cells).add(integrate.mass(one));

  const UnitFilter edge(context, mesh.size(), mesh.boundary);
  const EigenResult<double> tones = eigenpairs(stiffness, mass, {.count = 6, .solver = {.filter = edge}});

  bool is_right = tones.solved();
  for (int k = 0; const double exact : {2, 5, 5, 8, 10, 10}) {
    const double found = tones.values[k] / (std::numbers::pi * std::numbers::pi);
    std::printf("%7.4f pi^2, with the residual %.0e\n", found, tones.residuals[k++]);
    is_right = is_right && std::abs(found / exact - 1) < 1e-3;
  }
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
