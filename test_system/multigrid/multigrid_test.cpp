#include "support/solving.hpp"

namespace lafem::test {
namespace {

class Multigrid : public SolverFixture {
 protected:
  /// Trusts the reported residual, which other tests check.
  SolveResult solved(const Matrix& a, SolveOptions options = {}) const {
    options.method = options.method == Method::automatic ? Method::cg : options.method;
    options.preconditioner = Preconditioner::multigrid;
    Vector x(context, a.rows());
    SolveResult result = solve(a, x, random_rhs(a), options);
    EXPECT_TRUE(result.converged()) << result.message;
    return result;
  }

  /// Bilinear, from n x n interior nodes to 2 n + 1.
  Matrix interpolation(Index n) const {
    Triplets<double> entries;
    for (Index k = 0; k < 9 * n * n; ++k) {
      const Index node = k / 9;
      const Index dx = k % 3;
      const Index dy = k / 3 % 3;
      entries.push_back({2 * (node % n) + dx + (2 * n + 1) * (2 * (node / n) + dy), node,
                         (dx == 1 ? 1 : 0.5) * (dy == 1 ? 1 : 0.5)});
    }
    return make((2 * n + 1) * (2 * n + 1), n * n, entries);
  }
};

TEST_F(Multigrid, IterationsHardlyGrowWithTheMesh) {
  for (const std::string name : {"laplace7:", "q1:", "rough:", "tets:", "aniso:", "jumps:"}) {
    const SolveResult coarse = expect_solved(make_problem(context, name + "15"), {.method = Method::cg});
    const SolveResult fine = solved(make_problem(context, name + "43"));
    EXPECT_LE(fine.iterations, std::min<Index>(coarse.iterations * 3 / 2, 25)) << name;
    ASSERT_GE(fine.levels.size(), 3);
    EXPECT_LT(fine.levels[1].nonzeros, fine.levels[0].nonzeros / 2) << name;
  }
}

TEST_F(Multigrid, RigidBodyModesHelpASlenderBeam) {
  // A plane truss of 200 x 4 nodes, held by springs at one end.
  Triplets<double> entries;
  std::vector<double> coordinates;
  for (Index node = 0; node < 800; ++node) {
    coordinates.insert(coordinates.end(), {std::floor(double(node) / 4), double(node % 4)});
    if (node < 4) entries.insert(entries.end(), {{2 * node, 2 * node, 1}, {2 * node + 1, 2 * node + 1, 1}});
    for (const auto& [dx, dy] : {std::array<Index, 2>{0, 1}, {1, -1}, {1, 0}, {1, 1}}) {
      const Index other = node + 4 * dx + dy;
      if (other >= 800 || node % 4 + dy < 0 || node % 4 + dy > 3) continue;
      const std::pair<Index, Index> terms[] = {
          {2 * node, dx}, {2 * node + 1, dy}, {2 * other, -dx}, {2 * other + 1, -dy}};
      for (const auto& [row, left] : terms) {
        for (const auto& [column, right] : terms) entries.push_back({row, column, double(left * right)});
      }
    }
  }
  const Matrix a = matrix(1600, entries);
  const auto modes = rigid_body_modes(coordinates, 2);
  Vector forces(context, 1600);
  a.apply(forces, Vector(context, modes[2]));
  EXPECT_EQ(forces.range(8, 1592).norm2(), 0);
  const Index with_modes =
      solved(a, {.tolerance = 1e-6, .block_size = 2, .multigrid = {.near_null_space = modes}}).iterations;
  EXPECT_LT(
      2 * with_modes,
      solved(a, {.tolerance = 1e-6, .block_size = 2, .multigrid = {.near_null_space = {modes[0], modes[1]}}})
          .iterations);

  const Matrix cube = make_problem(context, "elasticity:10");
  const SparseMatrixBCSR<double> blocked(cube, 3);
  EXPECT_LE(expect_solved(cube, {.multigrid = with_problem_structure("elasticity:10").multigrid}, &blocked)
                .iterations,
            20);
}

TEST_F(Multigrid, EveryCycleRunsOnGivenLevelsInAnyPrecisions) {
  const Matrix a = matrix(63 * 63, grid_operator<double>(63));
  const std::vector<AnyOperator> levels{interpolation(31), SparseMatrixSELL<double>(interpolation(15)),
                                        interpolation(7).convert<float>()};
  Index v_cycles = 0;
  for (const Cycle cycle : {Cycle::v, Cycle::w, Cycle::f}) {
    const SolveResult result =
        solved(a, {.multigrid = {.cycle = cycle,
                                 .precisions = {Precision::half, Precision::full, Precision::single},
                                 .prolongations = levels}});
    EXPECT_THAT(result.levels, testing::ElementsAre(testing::FieldsAre(3969, testing::_, Precision::half),
                                                    testing::FieldsAre(961, testing::_, Precision::full),
                                                    testing::FieldsAre(225, testing::_, Precision::single),
                                                    testing::FieldsAre(49, 19 * 19, Precision::single)));
    if (cycle == Cycle::v) v_cycles = result.iterations;
    EXPECT_LE(result.iterations, std::min<Index>(v_cycles, 12));
  }
  const Matrix deep = make_problem(context, "laplace7:24");
  const auto final_estimate = [&](Cycle cycle) {
    return solved(deep, {.multigrid = {.cycle = cycle, .degree = 1, .coarse_rows = 10}}).history[8];
  };
  EXPECT_LT(std::max(final_estimate(Cycle::w), final_estimate(Cycle::f)), final_estimate(Cycle::v));

  // Aggregation goes on below a given level that is still large.
  EXPECT_GE(solved(a, {.multigrid = {.prolongations = {levels[0]},
                                     .restrictions = {interpolation(31).transposed()}}})
                .levels.size(),
            3);
  EXPECT_THAT([&] { solved(a, {.multigrid = {.prolongations = {levels[1]}}}); },
              fails_with("prolongation 0", "961 x 225", "3969"));
  EXPECT_THAT([&] { solved(a, {.multigrid = {.near_null_space = {{1, 2}}}}); }, fails_with("2 entries"));
  EXPECT_THAT([&] { solved(a, {.block_size = 2}); }, fails_with("blocks of 2"));
}

TEST_F(Multigrid, IdentityRowsNeedNoCoarseLevel) {
  constexpr Index n = 100000;
  for (const Index coupled : {Index{0}, Index{100}}) {
    Triplets<double> entries = grid_operator<double>(coupled);
    for (Index i = coupled * coupled; i < n; ++i) entries.push_back({i, i, 1});
    const SolveResult result = solved(matrix(n, entries));
    EXPECT_LE(result.iterations, 20);
    EXPECT_LE(result.levels.size() > 1 ? result.levels[1].rows : 0, coupled * coupled / 4);
  }
  Matrix dirichlet = matrix(3600, grid_operator<double>(60, 0, 0, true));
  std::vector<int> edge(60);
  std::iota(edge.begin(), edge.end(), 0);
  UnitFilter(context, 3600, edge).identity_rows(dirichlet);
  const SolveResult unsymmetric = expect_solved(dirichlet, {});
  EXPECT_EQ(unsymmetric.preconditioner, Preconditioner::multigrid);
  EXPECT_LE(unsymmetric.iterations, 25);
}

TEST_F(Multigrid, AReplacedResidualDoesNotJamCg) {
  const Matrix a = make_problem(context, "aniso:48");
  const Index in_double = expect_solved(a, {.precision = Precision::full}).iterations;
  EXPECT_LE(expect_solved(a, {.precision = Precision::half}).iterations, in_double + 3);
}

TEST_F(Multigrid, SolvesSingularNeumannProblemsInSeveralPieces) {
  Triplets<double> entries = grid_operator<double>(70, 0, 0, true);
  for (const auto& [row, column, value] : grid_operator<double>(3, 0, 0, true))
    entries.push_back({row + 4900, column + 4900, value});
  const Matrix a = matrix(4909, entries);
  Vector b(context, 4909);
  a.apply(b, random_rhs(a));
  for (const Precision precision : {Precision::full, Precision::half}) {
    Vector x(context, 4909);
    const SolveResult result = solve(a, x, b, {.tolerance = 1e-11, .precision = precision});
    EXPECT_THAT(result.notes, testing::ElementsAre(testing::HasSubstr("nothing holds (one of 2)")));
    EXPECT_LE(result.iterations, 30);
    EXPECT_LE(exact_residual(a, x, b), 1e-11);
    EXPECT_LT(x.norm_max(), 100);
  }
}

TEST_F(Multigrid, RefreshesForNewValuesAndForNewPatterns) {
  Matrix a = make_problem(context, "q1:20");
  const Vector b = random_rhs(a);
  Solver<double> solver(a);
  const auto expect_quick = [&](const Matrix& now, bool keeps_levels) {
    context.start_profile();
    solver.refresh(now);
    EXPECT_EQ(context.stop_profile().table().find("amg_elect") == std::string::npos, keeps_levels);
    Vector x(context, b.size());
    EXPECT_LE(solver.solve(x, b).iterations, 18);
    EXPECT_LE(exact_residual(now, x, b), 1e-8);
  };
  a.values().scale(a.values(), -1e80);
  expect_quick(a, true);
  expect_quick(make_problem(context, "rough:20"), true);
  expect_quick(make_problem(context, "tets:20"), false);
}

TEST_F(Multigrid, ARefreshBackToTheFirstValuesRepeatsTheFirstSolve) {
  const Matrix a = make_problem(context, "rough:32");
  const Vector b = random_rhs(a);
  Solver<double> solver(a);
  const auto history = [&] {
    Vector x(context, b.size());
    const SolveResult result = solver.solve(x, b);
    EXPECT_GE(result.levels.size(), 3U);
    return result.history;
  };
  const std::vector<double> first = history();
  solver.refresh(make_problem(context, "q1:32"));
  EXPECT_NE(history(), first);
  solver.refresh(a);
  EXPECT_EQ(history(), first);
}

TEST_F(Multigrid, ARefreshMayNeedLevelsInDoublePrecision) {
  constexpr Index n = 100 * 100;
  auto two_grids = grid_operator<double>(100);
  for (const auto& [row, column, value] : grid_operator<double>(100))
    two_grids.push_back({n + row, n + column, value});
  const Matrix a = matrix(2 * n, two_grids);
  const Vector b = random_rhs(a);
  Vector weights(context, 2 * n);
  weights.fill(1.0);
  weights.range(n, n).fill(0x1p-180);
  Matrix weighted_a = matrix(2 * n, two_grids);
  weighted_a.scale_rows(weights);
  Vector weighted_b(context, 2 * n);
  weighted_b.component_product(b, weights);

  Solver<double> solver(a);
  solver.refresh(weighted_a);
  Vector x(context, 2 * n);
  const SolveResult result = solver.solve(x, weighted_b);
  EXPECT_EQ(std::pair(result.preconditioner, result.precision),
            std::pair(Preconditioner::multigrid, Precision::full));
  // The second grid does not show in the solver's norm, and converges only if its cycle is as good.
  EXPECT_LE(exact_residual(a, x, b), 1e-6);
}

}  // namespace
}  // namespace lafem::test
