// A matrix-free operator of high order, preconditioned by multigrid on a matrix of low order:
// -div grad u = 2 pi^2 sin(pi x) sin(pi y) on the unit square, with u = 0 on its boundary.
#include <lafem/lafem.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace lafem;
using Matrix = SparseMatrixCSR<double>;
using Vector = DenseVector<double>;

constexpr Index n = 255;  // inner points on each side
constexpr double h = 1.0 / (n + 1);

/// The three-point difference for -u'' between points that are `step` apart in the numbering.
Matrix second_difference(const Context& context, Index step) {
  std::vector<Triplet<double>> entries;
  for (Index i = 0; i < n * n; ++i) {
    entries.push_back({i, i, 2 / (h * h)});
    if (i / step % n > 0)
      entries.insert(entries.end(), {{i, i - step, -1 / (h * h)}, {i - step, i, -1 / (h * h)}});
  }
  return Matrix::from_triplets(context, n * n, n * n, entries);
}

int main() try {
  const Context context;
  const Matrix dxx = second_difference(context, 1);
  const Matrix dyy = second_difference(context, n);

  // D + h^2 D^2 / 12 is of fourth order. It is applied one direction after the other, and never assembled.
  Vector first(context, n * n);
  const auto fourth_order = [&](Vector& y, const Vector& x) {
    y.fill(0);
    for (const Matrix* d : {&dxx, &dyy}) {
      d->apply(first, x);
      d->apply(y, first, h * h / 12, 1.0);
      y.axpy(first, 1);
    }
  };
  const LinearOperator<double> a(context, n * n, n * n, fourth_order, {.can_record = true});

  std::vector<double> waves(n * n);
  const auto wave = [](Index point) { return std::sin(std::numbers::pi * h * double(point + 1)); };
  for (Index i = 0; i < n * n; ++i) waves[i] = wave(i % n) * wave(i / n);
  const Vector exact(context, waves);
  Vector b(context, n * n);
  b.scale(exact, 2 * std::numbers::pi * std::numbers::pi);

  Vector u(context, n * n);
  const SolveResult result = solve(a, u, b, {.tolerance = 1e-10, .preconditioner_matrix = sum(dxx, dyy)});

  u.axpy(exact, -1);
  const double error = u.max_abs().value;
  std::printf("%ld iterations on %zu levels; the error is %.1e\n", result.iterations, result.levels.size(),
              error);
  const double truncation_error = std::pow(std::numbers::pi * h, 4) / 90;
  return result.converged() && error < 2 * truncation_error ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
