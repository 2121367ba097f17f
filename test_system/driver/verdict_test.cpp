// Success means a right x, and a singular system is named as one.
#include "support/exported.hpp"

namespace lafem::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using enum Preconditioner;

class Verdicts : public SolverFixture {
 protected:
  struct Solved {
    SolveResult result;
    double error;
  };

  /// With the b of a random x.
  Solved solve_known(Index n, const Triplets<double>& entries, const SolveOptions& options = {}) const {
    const std::vector<double> exact = random_entries<double>(n, 3);
    const Matrix a = matrix(n, entries);
    Vector x(context, n);
    const SolveResult result =
        solve(a, x, Vector(context, rounded_product(n, a.to_triplets(), exact)), options);
    EXPECT_TRUE(result.solved()) << result.message;
    return {result, relative_error(x.to_vector(), exact)};
  }

  SolveResult expect_singular(const Matrix& a, const Vector& b, const SolveOptions& options = {}) const {
    Vector x(context, a.rows());
    SolveResult result = solve(a, x, b, options);
    EXPECT_EQ(result.status, SolveStatus::singular) << result.message;
    EXPECT_FALSE(result.solved());
    EXPECT_THAT(result.message, AllOf(HasSubstr("singular"), Not(HasSubstr("tolerance"))));
    EXPECT_LE(exact_residual(a, x, b), 1 + 1e-12);
    return result;
  }
};

TEST_F(Verdicts, EveryFormOfBoundaryRowGivesTheSameXInAsManyIterations) {
  for (const Preconditioner kind : {automatic, jacobi, chebyshev, ilu0}) {
    const SolveOptions options{.preconditioner = kind};
    const SolveResult plain =
        solve_known(3600, with_boundary(free_grid(60), 60, cleared_columns), options).result;
    for (const BoundaryForm& form : boundary_forms) {
      SCOPED_TRACE(testing::Message() << form.name << ", " << to_string(kind));
      const auto [result, error] = solve_known(3600, with_boundary(free_grid(60), 60, form), options);
      EXPECT_LE(error, options.tolerance * condition_of_grid(60));
      EXPECT_EQ(result.method, Method::cg);
      EXPECT_LE(result.iterations, 1.25 * double(plain.iterations));
      EXPECT_THAT(result.notes, without_fallback());
    }
  }
}

TEST_F(Verdicts, APenaltyCostsConvectionNoIteration) {
  const auto with = [&](const BoundaryForm& form) {
    return solve_known(3600, with_boundary(grid_operator<double>(60, 0.5), 60, form)).result;
  };
  const SolveResult penalised = with({"penalty", 1e30, true});
  EXPECT_EQ(penalised.method, Method::bicgstab);
  EXPECT_EQ(penalised.iterations, with({"identity"}).iterations);
}

TEST_F(Verdicts, NoScalingOfTheRowsHidesAWrongX) {
  std::mt19937 generator(15);
  for (int trial = 0; trial < 6; ++trial) {
    // The rows of one part are all but invisible in the residual's norm.
    const double small = std::pow(10, -double(6 + generator() % 20));
    Triplets<double> faint = grid_operator<double>(20, trial % 2 == 0 ? 0 : 0.5);
    for (auto& entry : faint) entry.value *= small;
    for (const Preconditioner kind : {automatic, jacobi, multigrid}) {
      const double error =
          solve_known(409, side_by_side(chain<double>(9), 9, faint), {.preconditioner = kind}).error;
      EXPECT_LE(error, 16e-8 * condition_of_grid(20)) << small << ", " << to_string(kind);
    }
  }
}

TEST_F(Verdicts, SmallSystemsWithUnlikeRowsGetTheAccuracyOfAnLu) {
  if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  Triplets<double> entries = grid_operator<double>(20);
  for (auto& entry : entries) entry.value *= std::ldexp(1, int(entry.row * 7 % 40));
  const auto [result, error] = solve_known(400, entries);
  EXPECT_EQ(result.preconditioner, direct);
  EXPECT_LE(error, 4 * double_roundoff * condition_of_grid(20));
  EXPECT_LE(result.backward_error, 8 * double_roundoff);
}

TEST_F(Verdicts, TheFloorOfRoundingCountsAsSolvedAndIsSeenAtOnce) {
  // A bar of steel between identity rows: b has 1e-3, and the terms of the other rows 1e8.
  constexpr Index n = 2000;
  Triplets<double> entries = chain<double>(n, 2e11);
  std::erase_if(entries, [](const auto& entry) { return entry.row == 0 || entry.row == n - 1; });
  entries.insert(entries.end(), {{0, 0, 1}, {n - 1, n - 1, 1}});
  std::vector<double> ends(n);
  ends.back() = 1e-3;
  Vector x(context, n);
  const SolveResult result = solve(matrix(n, entries), x, Vector(context, ends));
  EXPECT_TRUE(result.solved());
  EXPECT_EQ(result.status, SolveStatus::stagnated);
  EXPECT_THAT(result.notes, Contains(HasSubstr("as good as double precision allows")));
  EXPECT_THAT(result.notes, without_fallback());
  EXPECT_LE(result.backward_error, 32 * double_roundoff);
  EXPECT_LT(result.iterations, 50);
  for (Index i = 0; const double value : x.to_vector())
    ASSERT_NEAR(value, 1e-3 * double(i++) / (n - 1), 1e-3 * result.backward_error * n * n);
}

TEST_F(Verdicts, TheBackwardErrorIsThatOfItsDefinition) {
  const Matrix a = matrix(400, grid_operator<double>(20));
  const Vector b = times_ones(a);
  Vector x(context, 400);
  const SolveResult result = solve(a, x, b, {.tolerance = 1e-3});
  const std::vector<double> xs = x.to_vector();
  const double raised = x.norm2() / 20 / 256;
  std::vector<double> r = b.to_vector();
  std::vector<double> sizes(r.size());
  std::ranges::transform(r, sizes.begin(), [](double value) { return std::abs(value); });
  for (const auto& [row, column, value] : a.to_triplets()) {
    r[row] -= value * xs[column];
    sizes[row] += std::abs(value) * (std::abs(xs[column]) + raised);
  }
  double largest = 0;
  for (std::size_t i = 0; i < r.size(); ++i) largest = std::max(largest, std::abs(r[i]) / sizes[i]);
  EXPECT_NEAR(result.backward_error, largest, 0x1p-20 * largest);  // it is rounded up to 20 bits
}

TEST_F(Verdicts, ALoadOnAFloatingPartIsRefusedAtOnceAndABalancedOneGetsANote) {
  const Triplets<double> entries = side_by_side(grid_operator<double>(20), 400, free_grid(20));
  const SolveResult refused = expect_singular(matrix(800, entries), constant(800, 1));
  EXPECT_EQ(refused.iterations, 0);
  EXPECT_EQ(refused.row, 400);
  EXPECT_THAT(solve_known(800, entries).result.notes, Contains(HasSubstr("nothing holds")));
}

TEST_F(Verdicts, AnExpectedNullSpaceGetsNoNoteButAnUnbalancedLoadIsStillRefused) {
  const Triplets<double> entries = side_by_side(grid_operator<double>(20), 400, free_grid(20));
  const SolveOptions options{.expect_singular = true};
  EXPECT_THAT(solve_known(800, entries, options).result.notes, Not(Contains(HasSubstr("nothing holds"))));
  expect_singular(matrix(800, entries), constant(800, 1), options);
}

TEST_F(Verdicts, CoordinatesThatAreAHintMayGoUnusedWithoutANote) {
  std::vector<double> values = random_entries<double>(400, 5);
  SolveOptions options{.preconditioner = jacobi, .coordinates = {std::move(values), 2}};
  const auto notes = [&] { return solve_known(400, grid_operator<double>(20), options).result.notes; };
  EXPECT_THAT(notes(), Contains(HasSubstr("the coordinates")));
  options.coordinates.is_hint = true;
  EXPECT_THAT(notes(), Not(Contains(HasSubstr("the coordinates"))));
}

TEST_F(Verdicts, AFreeSolidIsSingularUnderAForceOrAMoment) {
  const Matrix a = matrix(1800, free_truss(30, 30));
  std::vector<double> load(1800);
  load[1] = 1;
  EXPECT_EQ(expect_singular(a, Vector(context, load)).iterations, 0);
  load[2 * 29 + 1] = -1;
  for (const Preconditioner kind : {automatic, multigrid, jacobi})
    EXPECT_LT(expect_singular(a, Vector(context, load), {.preconditioner = kind}).iterations, 2000)
        << to_string(kind);
  for (const Preconditioner kind : {automatic, multigrid})
    EXPECT_THAT(solve_known(1800, free_truss(30, 30), {.preconditioner = kind}).result.notes,
                Contains(HasSubstr("singular")));
}

TEST_F(Verdicts, AnEmptyColumnAndEqualRowsAreSingular) {
  if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  Triplets<double> entries = grid_operator<double>(20);
  std::erase_if(entries, [](const auto& entry) { return entry.column == 123; });
  const Matrix unused_unknown = matrix(400, entries);
  EXPECT_EQ(expect_singular(unused_unknown, random_rhs(unused_unknown)).row, 123);

  entries = grid_operator<double>(20);
  std::erase_if(entries, [](const auto& entry) { return entry.row == 124; });
  for (const auto& [row, column, value] : grid_operator<double>(20)) {
    if (row == 123) entries.push_back({124, column, value});
  }
  const Matrix twice = matrix(400, entries);
  EXPECT_GE(expect_singular(twice, random_rhs(twice)).row, 0);
}

TEST_F(Verdicts, AnEmptyRowWithoutALoadIsNotedAndLeftAlone) {
  const Matrix a = matrix(401, grid_operator<double>(20));
  Vector x = constant(401, 7);
  const SolveResult result = solve(a, x, times_ones(a));
  EXPECT_TRUE(result.converged());
  EXPECT_THAT(result.notes, Contains(HasSubstr("row 400 (401 counting from 1) is empty")));
  EXPECT_EQ(x.to_vector().back(), 7);
}

TEST_F(Verdicts, VeryManyRightHandSidesAreSolvedAndAnyOverlapIsFound) {
  const Matrix a = matrix(10, chain<double>(10));
  MultiVector<double> x(context, 10, 300);
  MultiVector<double> b(context, 10, 300);
  for (Index j = 0; j < 300; ++j) b.vector(j).fill(double(j));
  EXPECT_THAT(solve(a, x, b), testing::Each(testing::Property(&SolveResult::converged, true)));
  EXPECT_NEAR(x.vector(299).get(0), 5 * 299, 1e-8 * 50 * 5 * 299);

  Vector room(context, 40);
  const auto solve_within = [&](Index second_x, Index second_b) {
    std::array parts{room.range(0, 10), room.range(second_x, 10), room.range(30, 10),
                     room.range(second_b, 10)};
    MultiVector<double> unknowns({parts[0], parts[1]});
    solve(a, unknowns, MultiVector<double>({parts[2], parts[3]}));
  };
  solve_within(10, 25);
  EXPECT_THAT([&] { solve_within(9, 20); }, fails_with<ArgumentError>("overlap"));
  EXPECT_THAT([&] { solve_within(19, 5); }, fails_with<ArgumentError>("x overlaps b"));
}

TEST_F(Verdicts, AnUnknownThatIsTiedToVeryManyCostsMultigridNothing) {
  constexpr Index n = 150;
  const auto entries_of = [](const SolveResult& result) {
    return std::transform_reduce(result.levels.begin() + 1, result.levels.end(), 0.0, std::plus{},
                                 [](const LevelSummary& level) { return double(level.nonzeros); });
  };
  const SolveResult plain = solve_known(n * n, grid_operator<double>(n)).result;
  for (const Index step : {20, 1}) {
    const SolveResult tied = solve_known(n * n + 1, with_hub(grid_operator<double>(n), n * n, step)).result;
    ASSERT_EQ(tied.preconditioner, multigrid);
    EXPECT_LE(tied.iterations, plain.iterations + 3);
    EXPECT_LE(entries_of(tied), 1.5 * entries_of(plain));
  }
}

}  // namespace
}  // namespace lafem::test
