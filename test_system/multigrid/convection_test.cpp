// Multigrid for flows.
#include "support/flow.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

class Convection : public SolverFixture {
 protected:
  const SolveOptions multigrid{.preconditioner = Preconditioner::multigrid};

  Index iterations(Index n, double diffusion) const {
    const SolveResult result = expect_solved(matrix(n * n, circling_flow(n, diffusion)), multigrid);
    EXPECT_EQ(result.method, Method::bicgstab);
    EXPECT_GE(result.levels.size(), 3);
    Index entries = 0;
    for (const LevelSummary& level : result.levels) entries += level.nonzeros;
    EXPECT_LT(entries, 5 * result.levels[0].nonzeros);
    return result.iterations;
  }
};

TEST_F(Convection, ClosedStreamlinesTakeFewIterationsOnAnyMesh) {
  const Index coarse = iterations(50, 1e-5);
  EXPECT_LE(coarse, 60);
  for (const Index n : {100, 150, 200})
    EXPECT_LE(iterations(n, 1e-5), std::min<Index>(coarse * 3 / 2, 60)) << n;
}

TEST_F(Convection, AndWithAnyDiffusion) {
  for (const double diffusion : {1., 1e-2, 3e-3, 1e-3, 1e-4})
    EXPECT_LE(iterations(100, diffusion), 30) << diffusion;
}

TEST_F(Convection, TheErrorIsAsSmallAsTheConditionAllows) {
  // Diffusion bounds the least singular value from below, by that of the five-point Laplacian.
  constexpr Index n = 80;
  constexpr double diffusion = 1e-4;
  const Matrix a = matrix(n * n, circling_flow(n, diffusion));
  const Vector exact = random_rhs(a);
  Vector b(context, n * n);
  Vector x(context, n * n);
  a.apply(b, exact);
  ASSERT_TRUE(solve(a, x, b, {.tolerance = 1e-12, .preconditioner = Preconditioner::multigrid}).converged());
  x.axpy(exact, -1);
  EXPECT_LE(x.norm2(), 1e-12 * b.norm2() / (diffusion * 19 / ((n + 1) * (n + 1))));
}

TEST_F(Convection, ARefreshKeepsTheLevelsAndTheThreadsKeepTheBits) {
  constexpr Index n = 150;
  const Matrix a = matrix(n * n, circling_flow(n, 1e-4));
  const Vector b = random_rhs(a);
  const auto solution = [&](int count) {
    const Threads threads(count);
    Solver<double> solver(a, multigrid);
    Vector x(context, n * n);
    const SolveResult first = solver.solve(x, b);
    solver.refresh(matrix(n * n, circling_flow(n, 2e-4)));
    const SolveResult second = solver.solve(x, b);
    EXPECT_TRUE(second.converged());
    EXPECT_THAT(second.notes, without_fallback());
    EXPECT_LE(second.iterations, first.iterations * 3 / 2);
    EXPECT_EQ(second.levels.back().nonzeros, first.levels.back().nonzeros);
    return x.to_vector();
  };
  EXPECT_EQ(solution(1), solution(3));
}

}  // namespace
}  // namespace lafem::test
