#include "global/ranks_fixture.hpp"
#include "support/elements.hpp"
#include "support/flow.hpp"

namespace lafem::test {
namespace {

using GlobalSolvers = OnRanks;

TEST_F(GlobalSolvers, EveryMethodAndPreconditionerConverges) {
  const auto each = [&]<class T>(T) {
    const auto entries = grid_operator<T>(20);
    const auto serial = SparseMatrixCSR<T>::from_triplets(host, 400, 400, entries);
    const Partition rows = uneven(400, std::is_same_v<T, Z> ? 0 : 1);
    const auto a = spread(rows, rows, entries);
    for (const Method method : all_methods)
      expect_solved(a, serial, {.method = method, .precision = Precision::single});
    using enum Preconditioner;
    for (const Preconditioner kind : {none, jacobi, block_jacobi, chebyshev, ilu0, ilu})
      expect_solved(a, serial, {.preconditioner = kind, .block_size = kind == block_jacobi ? 3 : 0});
  };
  each(0.0);
  each(Z{});
}

TEST_F(GlobalSolvers, MultigridKeepsItsPaceInEveryPrecision) {
  for (const char* name : {"rough:32", "tets:24", "jumps:24", "elasticity:12"}) {
    const auto serial = make_problem(host, name);
    const Index alone = test::expect_solved(serial, with_problem_structure(name)).iterations;
    const auto a = make_global_problem(context, name);
    EXPECT_LE(expect_solved(a, serial, with_problem_structure(context, name)), 1.3 * double(alone)) << name;
  }
  const auto serial = make_problem(host, "rough:16");
  const auto a = GlobalMatrix<double>::distribute(context, serial);
  using enum Precision;
  for (const Precision precision : {full, half, bfloat16, fixed16})
    EXPECT_LT(expect_solved(a, serial,
                            {.precision = precision, .multigrid = {.cycle = Cycle::w, .coarse_rows = 10}}),
              25);
}

TEST_F(GlobalSolvers, MultigridFollowsAFlowAcrossTheRanks) {
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, 10000, 10000, circling_flow(100, 1e-5));
  // The bound is that of one process: each numbering draws other coarse points, and takes 20 to 40
  // iterations.
  const auto a = GlobalMatrix<double>::distribute(context, serial);
  EXPECT_LE(expect_solved(a, serial, {.preconditioner = Preconditioner::multigrid}), 60);
}

TEST_F(GlobalSolvers, ASolidsRotationsAreFoundAcrossTheRanks) {
  Lattice solid({48, 6, 6});
  solid.held_at(0);
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, solid.rows, solid.rows, solid.entries);
  const auto a = GlobalMatrix<double>::distribute(context, serial, 3);
  SolveOptions options{.preconditioner = Preconditioner::multigrid};
  const Index found = expect_solved(a, serial, options);
  options.coordinates = {a.row_partition().scatter(DenseVector<double>(host, solid.coordinates)).to_vector(),
                         3};
  EXPECT_LE(found, expect_solved(a, serial, options) * 3 / 2);
}

TEST_F(GlobalSolvers, WeakCouplingsAcrossTheRanksFillNoCoarseLevel) {
  const Brick solid{{8, 8, 64}, {16, 16, 1}};
  const Index rows = 3 * solid.nodes();
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, rows, rows, solid.matrix(3));
  const auto a = GlobalMatrix<double>::distribute(context, serial, 3);
  SolveOptions options{.preconditioner = Preconditioner::multigrid, .coordinates = solid.coordinates()};
  const SolveResult alone = test::expect_solved(serial, options);
  options.coordinates.values =
      a.row_partition().scatter(DenseVector<double>(host, options.coordinates.values)).to_vector();
  DenseVector<double> x(context, a.rows());
  DenseVector<double> b(context, a.rows());
  a.row_partition().fill_random(b);
  const SolveResult together = solve(a, x, b, options);
  const auto entries = [](const SolveResult& result) {
    return std::transform_reduce(result.levels.begin(), result.levels.end(), Index{0}, std::plus(),
                                 std::mem_fn(&LevelSummary::nonzeros));
  };
  EXPECT_TRUE(together.converged());
  EXPECT_LE(together.iterations, alone.iterations * 3 / 2);
  EXPECT_LE(entries(together), entries(alone) * 5 / 4);
}

TEST_F(GlobalSolvers, EachRankReordersItsOwnRows) {
  constexpr Index side = 363;
  const Index own = side * side;
  const Index rows = own * comm.size();
  const auto scrambled = [&, places = shuffled_numbers(own)](Index i) {
    return i - i % own + places[i % own];
  };
  Triplets<double> entries;
  for (Index i = 0; i < rows; ++i) {
    entries.push_back({scrambled(i), scrambled(i), 4});
    for (const Index j : {i % side > 0 ? i - 1 : -1, i - side}) {
      if (j >= 0)
        entries.insert(entries.end(), {{scrambled(i), scrambled(j), -1}, {scrambled(j), scrambled(i), -1}});
    }
  }
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, rows, rows, entries);
  const Partition even = Partition::even(context, rows);
  const auto a = GlobalMatrix<double>::scatter(even, even, serial);
  context.start_profile();
  EXPECT_LE(expect_solved(a, serial, {}), 25);
  EXPECT_THAT(context.stop_profile().table(), testing::HasSubstr("permute_rows"));
}

TEST_F(GlobalSolvers, TheSameBitsOnEveryRunAndAfterARefresh) {
  const auto a = make_global_problem(context, "rough:20");
  MultiVector<double> b(context, a.rows(), 3);
  for (int j = 0; j < 3; ++j) b.vector(j).fill_random(j);
  Solver<double> solver(a);
  std::vector<std::vector<double>> solutions;
  for (int run = 0; run < 3; ++run) {
    if (run == 1) solver = Solver<double>(a);
    if (run == 2) solver.refresh(make_global_problem(context, "rough:20"));
    MultiVector<double> x(context, a.rows(), 3);
    for (const SolveResult& result : solver.solve(x, b)) EXPECT_TRUE(result.converged());
    solutions.push_back(x.vector(2).to_vector());
  }
  EXPECT_TRUE(same_bits(solutions[0], solutions[1]) && same_bits(solutions[0], solutions[2]));
}

TEST_F(GlobalSolvers, PipelinedCgTakesOneAllreduceAnIteration) {
  const auto a = make_global_problem(context, "laplace7:12");
  const auto allreduces = [&](Method method, Index iterations) {
    DenseVector<double> x(context, a.rows());
    const auto b = a.row_sums();
    const Index before = comm.message_counts().allreduces;
    solve(a, x, b,
          {.max_iterations = iterations, .method = method, .preconditioner = Preconditioner::jacobi});
    return comm.message_counts().allreduces - before;
  };
  EXPECT_EQ(allreduces(Method::pipelined_cg, 9) - allreduces(Method::pipelined_cg, 4),
            comm.size() > 1 ? 5 : 0);
  EXPECT_EQ(allreduces(Method::cg, 9) - allreduces(Method::cg, 4), comm.size() > 1 ? 10 : 0);
}

TEST_F(GlobalSolvers, TakeGivenLevelsAndMatrixFreeOperators) {
  Triplets<double> line;
  Triplets<double> p;
  Triplets<double> r;
  for (Index i = 0; i < 301; ++i) {
    line.push_back({i, i, 2});
    if (i > 0) line.insert(line.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
    for (Index k = 0; k < 3 && i < 150; ++k) {
      p.push_back({2 * i + k, i, k == 1 ? 1 : 0.5});
      r.push_back({i, 2 * i + k, k == 1 ? 0.5 : 0.25});
    }
  }
  const Partition fine = uneven(301);
  const Partition coarse = Partition::even(context, 150);
  const auto a = spread(fine, fine, line);
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, 301, 301, line);
  SolveOptions options{.multigrid = {.prolongations = {spread(fine, coarse, p)}}};
  const Index iterations = expect_solved(a, serial, options);
  EXPECT_LT(iterations, 10);
  options.multigrid.restrictions = {spread(coarse, fine, r)};
  EXPECT_EQ(expect_solved(a, serial, options), iterations);

  const LinearOperator<double> function(context, a.rows(), a.rows(),
                                        [&](auto& y, const auto& x) { a.apply(y, x); });
  DenseVector<double> x(context, a.rows());
  EXPECT_TRUE(solve(function, x, a.row_sums(), {.tolerance = 1e-12}).converged());
  EXPECT_NEAR(x.sum(), 301, 1e-4);
}

TEST_F(GlobalSolvers, RanksWithNoRowsTakePart) {
  const Partition rows = Partition::even(context, 2);
  for (const Triplets<double>& entries :
       {Triplets<double>{{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}}, {{0, 1, 3}, {1, 0, -1}}})
    expect_solved(spread(rows, rows, entries), SparseMatrixCSR<double>::from_triplets(host, 2, 2, entries),
                  {});
}

TEST_F(GlobalSolvers, AFaultOnOneRankStopsAllAndIsNamed) {
  const Partition rows = uneven(100);
  const auto outcome = [&](Triplet<double> change, double load, const SolveOptions& options) {
    auto entries = grid_operator<double>(10);
    entries.push_back(change);
    std::vector<double> b(100, 1);
    b[97] = load;
    DenseVector<double> x(context, rows.size());
    const SolveResult result = solve(spread(rows, rows, entries), x, share(rows, b), options);
    return std::pair(result.status, result.row);
  };
  EXPECT_EQ(outcome({98, 0, not_a_number}, 1, {}), std::pair(SolveStatus::not_finite, Index{98}));
  EXPECT_EQ(outcome({0, 0, 0}, infinity, {}), std::pair(SolveStatus::not_finite, Index{97}));
  EXPECT_EQ(outcome({96, 96, -4}, 1, {.preconditioner = Preconditioner::jacobi}),
            std::pair(SolveStatus::zero_diagonal, Index{96}));
  EXPECT_EQ(outcome({96, 96, -4}, 1, {.preconditioner = Preconditioner::block_jacobi}),
            std::pair(SolveStatus::zero_diagonal, Index{96}));

  const auto stop = [&](Index iteration, double /*estimate*/) {
    if (is_last() && iteration == 2) throw ResourceError("the log is full");
  };
  EXPECT_THAT([&] { outcome({0, 0, 0}, 1, {.preconditioner = Preconditioner::none, .progress = stop}); },
              fails_with<ResourceError>("the log is full"));
  if (comm.size() > 1) {
    EXPECT_THAT([&] { outcome({0, 0, 0}, 1, {.tolerance = is_last() ? 1e-3 : 1e-8}); },
                fails_with("options differ"));
    const Precision level = is_last() ? Precision::half : Precision::single;
    EXPECT_THAT([&] { outcome({0, 0, 0}, 1, {.multigrid = {.precisions = {level}}}); },
                fails_with("options differ"));
  }
  EXPECT_EQ(outcome({0, 0, 0}, 1, {}).first, SolveStatus::converged);
}

}  // namespace
}  // namespace lafem::test
