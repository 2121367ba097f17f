// The choice among the plans, also for matrices that are too large to make; and changes of plan in a solve.
#include "support/exported.hpp"

#include <lafem/driver/estimate.hpp>

#include <chrono>

namespace lafem::test {
namespace {

using detail::choose;
using detail::Extent;
using detail::Situation;
using testing::Contains;
using testing::HasSubstr;
using enum Preconditioner;

Situation definite(Index rows, Index row_length, int block_size = 1) {
  return {.facts = {.rows = rows,
                    .nonzeros = rows * row_length,
                    .symmetric = true,
                    .hermitian = true,
                    .one_sign = true,
                    .sum_over_diagonal = 5,
                    .block_size = block_size}};
}

/// A square or a cube.
Situation in_dimension(int dimension, Situation situation) {
  const double side = std::pow(double(situation.facts.rows) / situation.facts.block_size, 1.0 / dimension);
  situation.extent = Extent{std::lround(1.5 * double(situation.facts.rows) / side), std::lround(1.5 * side)};
  return situation;
}

Preconditioner first(const Situation& situation, const SolveOptions& options = {}) {
  return choose(situation, options).plans.at(0).preconditioner;
}

TEST(Plans, LargeDiffusionPaysForNoOrderingAndNoSearch) {
  for (const Index rows : {Index{100'000}, Index{10'000'000}, Index{3'000'000'000}}) {
    for (const bool is_on_gpu : {false, true}) {
      Situation situation = definite(rows, 27);
      situation.facts.diffusive = true;
      situation.iterates_on_gpu = situation.factors_on_gpu = is_on_gpu;
      EXPECT_EQ(first(situation), multigrid);
      EXPECT_FALSE(choose(situation, {}).hangs_on_extent);
    }
  }
}

TEST(Plans, ThePlaneGoesDirectWhereTheSolidIterates) {
  const Situation unseen = definite(1'000'000, 24, 2);
  EXPECT_TRUE(choose(unseen, {}).hangs_on_extent);
  EXPECT_EQ(first(in_dimension(2, unseen)), direct);
  EXPECT_EQ(first(in_dimension(3, definite(1'000'000, 45, 3))), multigrid);
  EXPECT_EQ(first(in_dimension(3, definite(1500, 45, 3))), direct);

  Situation flow = definite(1'000'000, 15);
  flow.facts.symmetric = flow.facts.hermitian = false;
  flow.facts.convection = 0.8;
  EXPECT_EQ(first(in_dimension(2, flow)), direct);
  EXPECT_EQ(first(in_dimension(3, flow)), multigrid);
  EXPECT_EQ(choose(in_dimension(3, flow), {}).plans.at(1).preconditioner, direct);
  flow.facts.rows /= 10;
  flow.facts.nonzeros /= 10;
  EXPECT_EQ(first(in_dimension(3, flow)), jacobi);
}

TEST(Plans, ASoftSolidGoesDirectAtOnceEvenWithItsCoordinates) {
  Situation solid = in_dimension(3, definite(100'000, 80, 3));
  for (const bool has_modes : {false, true}) {
    const SolveOptions options{.coordinates = {.dimensions = has_modes ? 3 : 0}};
    solid.has_modes = has_modes;
    solid.softness = 2;
    EXPECT_EQ(first(solid, options), multigrid);
    solid.softness = 30;
    EXPECT_EQ(first(solid, options), direct);
  }
}

TEST(Plans, CurlCurlIsKeptFromMultigrid) {
  Situation maxwell = in_dimension(3, definite(1'000'000, 16));
  EXPECT_EQ(first(maxwell), multigrid);
  maxwell.has_local_null_vectors = true;
  EXPECT_EQ(first(maxwell), direct);
  EXPECT_EQ(choose(maxwell, {}).plans[1].preconditioner, jacobi);
  maxwell.facts.is_complex = true;
  maxwell.facts.hermitian = false;
  EXPECT_EQ(first(maxwell), direct);
}

TEST(Plans, ASaddlePointIsSplitUnlessAFactorisationIsQuicker) {
  for (const auto& [rows, expected] :
       {std::pair<Index, Preconditioner>{2000, direct}, {500'000, field_split}}) {
    Situation stokes = in_dimension(3, definite(rows, 40));
    stokes.facts.one_sign = stokes.has_diagonal = false;
    stokes.pivots_on_host = true;
    stokes.facts.field_rows = {rows * 24 / 25, rows / 25};
    EXPECT_EQ(first(stokes), expected);
  }
}

TEST(Plans, AnotherIndefiniteMatrixGoesDirectAtAnySizeAndHasOtherPlansIfThatCannotFit) {
  Situation stokes = in_dimension(3, definite(5'000'000, 80));
  stokes.facts.one_sign = stokes.has_diagonal = false;
  const std::vector<detail::Plan> plans = choose(stokes, {}).plans;
  EXPECT_EQ(plans.front().preconditioner, direct);
  EXPECT_EQ(plans.back().method, Method::minres);
  EXPECT_THAT(plans, testing::Not(Contains(testing::Field(&detail::Plan::preconditioner, multigrid))));
}

TEST(Plans, TheOptionsComeBeforeTheCosts) {
  const Situation small = in_dimension(2, definite(2000, 18, 2));
  EXPECT_EQ(first(small), direct);
  EXPECT_EQ(first(small, {.multigrid = {.cycle = Cycle::w}}), multigrid);
  EXPECT_EQ(first(small, {.precision = Precision::half}), multigrid);
  EXPECT_EQ(first(small, {.preconditioner = chebyshev}), chebyshev);
  for (const detail::Plan& plan : choose(small, {.method = Method::cg}).plans)
    EXPECT_EQ(plan.method, Method::cg);
}

TEST(Plans, TheWorkLeftFollowsTheRateThroughAnyUpsAndDowns) {
  std::vector<double> history(200);
  for (int k = 0; k < 200; ++k) history[k] = std::pow(10, -k / 100.0) * (k % 10 == 9 ? 1 : 30);
  EXPECT_NEAR(detail::iterations_left(history, 1e-8), 601, 1);
  EXPECT_EQ(detail::iterations_left(history, 0.1), 0);
  EXPECT_EQ(detail::iterations_left(std::vector<double>(100, 0.5), 1e-8), infinity);
}

/// On a plate with a rough stiffness, for which multigrid takes so many iterations that even a GPU had better
/// factor.
class Changes : public SolverFixture {
 protected:
  void SetUp() override {
    SolverFixture::SetUp();
    if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  }

  Matrix plate(Index n) const {
    const Matrix laplace = matrix(n * n, grid_operator<double>(n));
    std::vector<double> stiffness = random_entries<double>(n * n, 5);
    for (double& value : stiffness) value = std::pow(30, value);
    return product(laplace, product(diagonal_matrix(Vector(context, stiffness)), laplace));
  }

  SolveOptions starts_with_multigrid{.tolerance = 1e-12, .multigrid = {.coarse_rows = 100}};
};

TEST_F(Changes, ASlowPlanGivesWayToACheaperOneAndARefreshRemembers) {
  const Matrix a = plate(60);
  const Vector b = times_ones(a);
  Vector x(context, a.rows());
  const auto start = std::chrono::steady_clock::now();
  Solver<double> solver(a, starts_with_multigrid);
  const SolveResult result = solver.solve(x, b);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.preconditioner, direct);
  EXPECT_THAT(result.notes, Contains(HasSubstr("at its rate so far")));
  EXPECT_LE(result.setup_seconds + result.solve_seconds, taken.count());
  EXPECT_GT(result.solve_seconds, 0);

  solver.refresh(a);
  x.fill(0);
  const SolveResult again = solver.solve(x, b);
  EXPECT_EQ(again.preconditioner, direct);
  EXPECT_THAT(again.notes, without_fallback());
}

TEST_F(Changes, ASlowPlanGoesOnWhereTheFactorsCannotFit) {
  const Matrix a = plate(60);
  starts_with_multigrid.direct.memory_limit = 1e4;
  Vector x(context, a.rows());
  const SolveResult result = solve(a, x, times_ones(a), starts_with_multigrid);
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.method, Method::cg);
  EXPECT_EQ(result.preconditioner, multigrid);
  EXPECT_THAT(result.notes, Contains(HasSubstr("its limit is")));
}

TEST_F(Changes, LevelsThatWereSlowWhenFreshAreNotBuiltAnew) {
  const Matrix a = plate(40);
  starts_with_multigrid.method = Method::cg;
  Solver<double> solver(a, starts_with_multigrid);
  for (int step = 0; step < 2; ++step) {
    Vector x(context, a.rows());
    const SolveResult result = solver.solve(x, times_ones(a));
    EXPECT_GT(result.iterations, 500);
    EXPECT_THAT(result.notes, without_fallback());
    solver.refresh(a);
  }
}

TEST_F(Changes, ACallbackSeesEachStageAndCanEndTheSetUp) {
  std::vector<std::string> stages;
  const Solver<double> solver(
      plate(10), {.setup_progress = [&](std::string_view stage) { stages.emplace_back(stage); }});
  EXPECT_THAT(stages,
              testing::ElementsAre(HasSubstr("reading"), HasSubstr("ordering"), HasSubstr("factoring")));
  for (const auto& a : {plate(10), make_problem(context, "rough:12")}) {
    const auto cancel = [](std::string_view stage) {
      if (!stage.starts_with("reading")) throw ArgumentError("cancelled");
    };
    EXPECT_THAT([&] { Solver<double>(a, {.setup_progress = cancel}); },
                fails_with<ArgumentError>("cancelled"));
  }
}

}  // namespace
}  // namespace lafem::test
