// A field that alternates along the side of a conducting square: curl curl E + i sigma E = 0 with edge
// elements on n x n cells. The field falls by the factor e within each skin depth.
#include <lafem/lafem.hpp>

#include <cmath>
#include <complex>
#include <cstdio>

using namespace lafem;
using Complex = std::complex<double>;

constexpr Index n = 200;
constexpr double skin_depth = 10;  // in cells
constexpr Index edges = 2 * n * (n + 1);

Index vertex(Index x, Index y) { return y * (n + 1) + x; }
Index edge_along_x(Index x, Index y) { return y * n + x; }
Index edge_along_y(Index x, Index y) { return edges / 2 + x * n + y; }

SparseMatrixCSR<Complex> eddy_currents(const Context& context) {
  const Complex half_of_mass(0, 1 / (skin_depth * skin_depth));
  std::vector<Triplet<Complex>> entries;
  for (Index cell = 0; cell < n * n; ++cell) {
    const Index x = cell % n;
    const Index y = cell / n;
    const Index around[] = {edge_along_x(x, y), edge_along_y(x + 1, y), edge_along_x(x, y + 1),
                            edge_along_y(x, y)};
    const double turn[] = {1, 1, -1, -1};
    for (int i = 0; i < 4; ++i) {
      entries.push_back({around[i], around[i], half_of_mass});
      for (int j = 0; j < 4; ++j) entries.push_back({around[i], around[j], turn[i] * turn[j]});
    }
  }
  return SparseMatrixCSR<Complex>::from_triplets(context, edges, edges, entries);
}

/// What the auxiliary-space preconditioner needs: the ends of each edge, and where they are.
SolveOptions describe_mesh(const Context& context) {
  std::vector<Triplet<double>> ends;
  Coordinates coordinates{.dimensions = 2};
  for (Index y = 0; y <= n; ++y) {
    for (Index x = 0; x <= n; ++x) {
      coordinates.values.insert(coordinates.values.end(), {double(x), double(y)});
      if (x < n)
        ends.insert(ends.end(),
                    {{edge_along_x(x, y), vertex(x, y), -1}, {edge_along_x(x, y), vertex(x + 1, y), 1}});
      if (y < n)
        ends.insert(ends.end(),
                    {{edge_along_y(x, y), vertex(x, y), -1}, {edge_along_y(x, y), vertex(x, y + 1), 1}});
    }
  }
  return {.coordinates = coordinates,
          .gradient = SparseMatrixCSR<double>::from_triplets(context, edges, (n + 1) * (n + 1), ends)};
}

int main() try {
  const Context context;
  DenseVector<Complex> field(context, edges);
  DenseVector<Complex> current(context, edges);
  current.range(0, n).fill(1.0);  // along the lower side
  const SolveResult result = solve(eddy_currents(context), field, current, describe_mesh(context));

  const double share = std::abs(field.get(edge_along_x(n / 2, 10)) / field.get(edge_along_x(n / 2, 0)));
  std::printf("%ld iterations; one skin depth in, %.3f of the field is left\n", result.iterations, share);
  return result.converged() && std::abs(share - std::exp(-1)) < 0.005 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
