// Stokes flow in a cavity with a moving lid, as a block system on a staggered grid of n x n cells.
#include <lafem/lafem.hpp>

#include <cmath>
#include <cstdio>

using namespace lafem;
using Matrix = SparseMatrixCSR<double>;

constexpr Index n = 48;
constexpr Index faces = n * (n - 1);  // the inner ones that a component of the velocity passes through

/// A face is number `along` in its component's direction, in the line `across`; so both components share
/// this.
Matrix viscosity(const Context& context) {
  std::vector<Triplet<double>> entries;
  for (Index face = 0; face < faces; ++face) {
    const Index along = face % (n - 1);
    const Index across = face / (n - 1);
    entries.push_back(
        {face, face, across == 0 || across == n - 1 ? 5.0 : 4.0});  // a wall is half a cell away
    if (along > 0) entries.insert(entries.end(), {{face, face - 1, -1}, {face - 1, face, -1}});
    if (across > 0) entries.insert(entries.end(), {{face, face - n + 1, -1}, {face - n + 1, face, -1}});
  }
  return Matrix::from_triplets(context, faces, faces, entries);
}

Matrix gradient(const Context& context, Index along_step, Index across_step) {
  std::vector<Triplet<double>> entries;
  for (Index face = 0; face < faces; ++face) {
    const Index cell = face % (n - 1) * along_step + face / (n - 1) * across_step;
    entries.insert(entries.end(), {{face, cell, -1}, {face, cell + along_step, 1}});
  }
  return Matrix::from_triplets(context, faces, n * n, entries);
}

int main() try {
  const Context context;
  const Matrix a = viscosity(context);
  const Matrix gx = gradient(context, 1, n);
  const Matrix gy = gradient(context, n, 1);
  const BlockOperator<double> stokes(
      {{0, 0, a}, {0, 2, gx}, {1, 1, a}, {1, 2, gy}, {2, 0, gx, Op::transpose}, {2, 1, gy, Op::transpose}});
  BlockVector<double> x(context, stokes.row_sizes());
  BlockVector<double> b(context, stokes.row_sizes());
  b.block(0).range(faces - n + 1, n - 1).fill(2);  // the lid

  // A multigrid cycle for each component of the velocity. The pressure's Schur complement is near the
  // identity.
  const auto velocity = precond::multigrid(a);
  const auto pressure = identity_operator<double>(context, n * n);
  const SolveResult result =
      solve(stokes, x, b,
            {.method = Method::minres,
             .user_preconditioner = precond::block_diagonal(velocity, velocity, pressure)});

  const double backflow = x.block(0).min().value;
  std::printf("%ld iterations; the flow comes back at %.4f of the lid's speed\n", result.iterations,
              -backflow);
  return result.converged() && std::abs(backflow + 0.2078) < 0.002 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
