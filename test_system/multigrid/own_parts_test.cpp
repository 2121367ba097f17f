#include "support/dense_oracle.hpp"

namespace lafem::test {
namespace {

class MultigridParts : public SolverFixture {
 protected:
  using Operator = LinearOperator<double>;

  Matrix prolongation(Index coarse) const {
    return make(2 * coarse + 1, coarse, interpolation<double>(coarse));
  }
};

TEST_F(MultigridParts, ACycleOfTheUsersPartsFollowsItsFormula) {
  const Matrix a = matrix(15, chain<double>(15));
  const Matrix p = prolongation(7);
  const Matrix r = random(7, 15, 4);
  const Matrix smoother = random(15, 15, 3);
  const Matrix coarse_solver = random(7, 7, 3);
  std::vector<double> coarse_entries;
  const auto cycle = precond::multigrid(
      a, {.multigrid = {.coarse_rows = 7}},
      {.coarsening = [&](const Operator& /*a*/, int /*level*/) { return precond::Transfers<double>{p, r}; },
       .smoother = [&](const Operator& /*a*/, int /*level*/) { return Operator(smoother); },
       .coarse_solver =
           [&](const Operator& coarse) {
             coarse_entries = dense_entries(coarse.to_csr());
             return Operator(coarse_solver);
           }});

  const DenseOracle exact(a);
  const DenseOracle galerkin = DenseOracle(r) * exact * DenseOracle(p);
  EXPECT_TRUE(matches(coarse_entries, 10, [&](Index k) { return galerkin(k % 7, k / 7); }));
  const auto then = [&](const DenseOracle& before, const DenseOracle& step) {
    return before + step * (DenseOracle::identity(15) - exact * before);
  };
  const DenseOracle s(smoother);
  const auto xs = random_entries<double>(15, 1);
  const auto expected =
      then(then(s, DenseOracle(p) * DenseOracle(coarse_solver) * DenseOracle(r)), s).times(xs);
  Vector y(context, 15);
  cycle.apply(y, Vector(context, xs));
  EXPECT_TRUE(matches(y.to_vector(), 40, [&](Index i) { return expected[i]; }));
}

TEST_F(MultigridParts, ARefreshKeepsTheCoarseningAndRefreshesParts) {
  Matrix a = matrix(1023, chain<double>(1023));
  int coarsenings = 0;
  int smoothers = 0;
  auto cycle = precond::multigrid(
      a, {.multigrid = {.coarse_rows = 20}},
      {.coarsening =
           [&](const Operator& fine, int /*level*/) {
             return ++coarsenings, precond::Transfers<double>{prolongation(fine.rows() / 2)};
           },
       .smoother =
           [&](const Operator& level, int /*level*/) {
             return ++smoothers, Operator(precond::chebyshev(level, {.chebyshev_degree = 3}));
           }});
  const Index iterations = expect_solved(a, {.user_preconditioner = cycle}).iterations;
  EXPECT_LE(iterations, 12);
  a.values().scale(a.values(), -5);
  cycle.refresh(a);
  EXPECT_NEAR(expect_solved(a, {.user_preconditioner = cycle}).iterations, iterations, 1);
  EXPECT_EQ(std::tuple(coarsenings, smoothers, cycle.levels().back().rows), std::tuple(6, 6, 15));

  const auto same_size = [&](const Operator& fine, int /*level*/) {
    return precond::Transfers<double>{fine};
  };
  EXPECT_THAT([&] { precond::multigrid(a, {}, {.coarsening = same_size}); },
              fails_with("from 1023 rows to 1023"));
  const auto too_small = [&](const Operator& /*a*/, int /*level*/) {
    return identity_operator<double>(context, 3);
  };
  EXPECT_THAT([&] { precond::multigrid(a, {}, {.smoother = too_small}); }, fails_with("3 x 3"));
}

TEST_F(MultigridParts, OtherPreconditionersSmoothByName) {
  const Matrix a = make_problem(context, "rough:20");
  const auto with = [&](Preconditioner smoother) {
    return expect_solved(a,
                         {.preconditioner = Preconditioner::multigrid, .multigrid = {.smoother = smoother}})
        .iterations;
  };
  EXPECT_LE(with(Preconditioner::jacobi), 25);
  EXPECT_LT(with(Preconditioner::ilu0), with(Preconditioner::jacobi));
  EXPECT_THAT([&] { with(Preconditioner::multigrid); }, fails_with("smoother"));
}

/// Such a cycle is not Hermitian just because its matrix is, so that M itself would be a wrong answer.
TEST_F(MultigridParts, ACycleWithOtherSmoothersHasNoAdjoint) {
  const Matrix a = make_problem(context, "rough:8");
  const auto incomplete = [](const Operator& level, int /*number*/) { return Operator(precond::ilu(level)); };
  const Vector b = a.row_sums();
  Vector x(context, a.rows());
  for (const auto& cycle : {precond::multigrid(a, {.multigrid = {.smoother = Preconditioner::ilu}}),
                            precond::multigrid(a, {}, {.smoother = incomplete})})
    EXPECT_THAT([&] { adjoint(cycle).apply(x, b); }, fails_with("only where it is Hermitian"));
}

TEST_F(MultigridParts, TheLevelsOperatorsMayBeGivenAndMatrixFree) {
  const Matrix a = matrix(511, chain<double>(511));
  SolveOptions galerkin;
  SolveOptions given;
  for (const auto& [rows, factor] : {std::pair{255, 0.5}, {127, 0.25}, {63, 0.125}}) {
    const Matrix p = prolongation(rows);
    const Matrix level = matrix(rows, chain<double>(rows, factor));  // which is P^T A P
    galerkin.multigrid.prolongations.emplace_back(p);
    given.multigrid.prolongations.emplace_back(matrix_free(p));
    given.multigrid.restrictions.emplace_back(matrix_free(p.transposed()));
    given.multigrid.operators.emplace_back(rows > 63 ? with_diagonal_only(level) : Operator(level));
  }
  const Operator free = with_diagonal_only(a);
  const SolveResult result = expect_solved(a, given, &free);
  EXPECT_EQ(std::pair(result.preconditioner, std::ssize(result.levels)),
            std::pair(Preconditioner::multigrid, Index{4}));
  EXPECT_NEAR(result.iterations, expect_solved(a, galerkin).iterations, 2);

  given.multigrid.operators[1] = a;
  EXPECT_THAT([&] { Solver<double>(a, given); }, fails_with("operator 1 is 511 x 511", "127 rows"));
  given.multigrid.operators.clear();
  EXPECT_THAT([&] { Solver<double>(a, given); }, fails_with("matrix-free", "give the levels' operators"));
}

}  // namespace
}  // namespace lafem::test
