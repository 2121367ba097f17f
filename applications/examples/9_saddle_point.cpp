// Flow through a square with a dense block in it, by Darcy's law in mixed form: u / k + grad p = 0 and
// div u = f, on a staggered grid of n x n cells. The solver finds the two fields in the matrix.
#include <lafem/lafem.hpp>

#include <cstdio>

using namespace lafem;

constexpr Index n = 300;
constexpr Index cells = n * n;

double permeability(Index cell) {
  const auto is_central = [](Index place) { return 3 * place >= n && 3 * place < 2 * n; };
  return is_central(cell % n) && is_central(cell / n) ? 1e-3 : 1;
}

/// The pressures come first, and then the flows through the faces. Only the right side is open.
SparseMatrixCSR<double> darcy(const Context& context) {
  std::vector<Triplet<double>> entries;
  Index face = cells;
  const auto add_half = [&](Index cell, double sign) {
    entries.insert(entries.end(),
                   {{face, face, 0.5 / permeability(cell)}, {face, cell, sign}, {cell, face, sign}});
  };
  for (Index cell = 0; cell < cells; ++cell) {
    add_half(cell, -1);
    if (cell % n < n - 1) add_half(cell + 1, 1);
    ++face;
    if (cell + n >= cells) continue;
    add_half(cell, -1);
    add_half(cell + n, 1);
    ++face;
  }
  return SparseMatrixCSR<double>::from_triplets(context, face, face, entries);
}

int main() try {
  const Context context;
  const SparseMatrixCSR<double> a = darcy(context);
  DenseVector<double> x(context, a.rows());
  std::vector<double> sources(a.rows());
  for (Index y = 0; y < n; ++y) sources[y * n] = -1.0 / n;  // a unit of fluid enters on the left

  // Without the option, the solver would weigh field splitting against a factorisation.
  const SolveResult result = solve(a, x, {context, sources}, {.preconditioner = Preconditioner::field_split});

  // Without the block the pressure would drop by 1.
  const double drop = x.range(0, cells).max().value;
  std::printf("%ld iterations; the pressure drops by %.3f\n", result.iterations, drop);
  return result.converged() && drop > 1.1 && drop < 1.4 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
