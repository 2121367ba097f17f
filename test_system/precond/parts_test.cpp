#include "support/dense_oracle.hpp"

#include <lafem/runtime/graph.hpp>

namespace lafem::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

template <class T>
std::vector<std::pair<Preconditioner, precond::Part<T>>> iterative_parts(const LinearOperator<T>& a) {
  using enum Preconditioner;
  return {{jacobi, precond::jacobi(a)},
          {block_jacobi, precond::block_jacobi(a, {.block_size = 4})},
          {chebyshev, precond::chebyshev(a)},
          {ilu0, precond::ilu0(a)},
          {ilu, precond::ilu(a)},
          {multigrid, precond::multigrid(a)}};
}

/// The textbook's preconditioned CG, as a user would write it. Returns the iterations to 1e-10.
template <class T>
Index own_cg(const LinearOperator<T>& a, const LinearOperator<T>& m, DenseVector<T>& x,
             const DenseVector<T>& b) {
  DenseVector<T> r = b.clone();
  DenseVector<T> z = b.clone();
  DenseVector<T> q = b.clone();
  Number<T> rho = m.apply_dot(z, r);
  DenseVector<T> p = z.clone();
  Index iterations = 0;
  for (; r.norm2() > 1e-10 * b.norm2() && iterations < 1000; ++iterations) {
    const Number<T> step = rho / a.apply_dot(q, p);
    x.axpy(p, step);
    r.axpy(q, -step);
    const Number<T> before = std::exchange(rho, m.apply_dot(z, r));
    p.scale(p, rho / before);
    p.axpy(z, 1);
  }
  return iterations;
}

template <class T>
class Parts : public SparseFixture<T> {
 protected:
  static constexpr double tolerance = std::is_same_v<T, Number<T>> ? 1e-10 : 1e-4;
};
TYPED_TEST_SUITE(Parts, TwoFormats, FormatName);

TYPED_TEST(Parts, TakeTheIterationsOfTheirNames) {
  using T = TypeParam;
  for (const double sign : {1.0, -1.0}) {
    auto a = this->make(900, 900, grid_operator<T>(30));
    a.values().scale(a.values(), sign);
    for (const auto& [kind, part] : iterative_parts(a)) {
      const Method method = kind == Preconditioner::ilu ? Method::gmres : Method::cg;
      const int block_size = kind == Preconditioner::block_jacobi ? 4 : 0;
      const SolveResult named = expect_solved(
          a,
          {.tolerance = this->tolerance, .method = method, .preconditioner = kind, .block_size = block_size});
      const SolveResult own =
          expect_solved(a, {.tolerance = this->tolerance, .method = method, .user_preconditioner = part});
      EXPECT_NEAR(own.iterations, named.iterations, 1) << to_string(kind) << sign;
      EXPECT_EQ(own.preconditioner, Preconditioner::user);
    }
  }
}

TYPED_TEST(Parts, JacobiInvertsTheDiagonalAtAnyScale) {
  using T = TypeParam;
  for (const double scale : {1.0, -0x1p60, 0x1p-60}) {
    Triplets<T> entries = grid_operator<T>(5, 1, {0.3, 0.7});
    for (auto& [row, column, value] : entries) value *= entry<T>(scale * double(row + 1));
    const auto a = this->make(25, 25, entries);
    const auto xs = random_entries<T>(25, 1);
    const auto diagonal = a.diagonal().to_vector();
    DenseVector<T> y(this->context, 25);
    precond::jacobi(a).apply(y, DenseVector<T>(this->context, xs));
    EXPECT_TRUE(matches(y.to_vector(), 6, [&](Index i) { return Exact(Z(xs[i]) / Z(diagonal[i])); }))
        << scale;
  }
}

class Preconditioners : public SolverFixture {};

TEST_F(Preconditioners, ServeAKrylovLoopOfTheUsers) {
  const Matrix a = make_problem(context, "rough:24");
  const auto exact = random_entries<double>(a.rows(), 1);
  const Vector b(context, rounded_product(a.rows(), a.to_triplets(), exact));
  const auto cycle = precond::multigrid(a);
  ASSERT_GE(cycle.levels().size(), 3);
  EXPECT_EQ(cycle.levels()[0].precision, Precision::half);
  Vector x(context, a.rows());
  EXPECT_LE(own_cg(a, cycle, x, b), expect_solved(a, {.tolerance = 1e-10}).iterations + 2);
  EXPECT_LE(relative_error(x.to_vector(), exact), 1e-7);  // the condition number is below 1000
}

TEST_F(Preconditioners, KeepMixedPrecisionInASolver) {
  const Matrix a = make_problem(context, "rough:24");
  const SolveResult named = expect_solved(a, {});
  const SolveResult own = expect_solved(a, {.user_preconditioner = precond::multigrid(a)});
  EXPECT_EQ(std::pair(own.precision, own.iterations), std::pair(Precision::half, named.iterations));
}

TEST_F(Preconditioners, NeitherWaitNorAllocateAfterTheFirstProduct) {
  const Matrix a = make_problem(context, "rough:24");
  const Vector x = random_rhs(a);
  for (const auto& [kind, part] : iterative_parts(a)) {
    if (kind == Preconditioner::ilu && backend == Backend::cuda) continue;  // its factors are on the host
    const LinearOperator<double> m = precond::in_turn(a, {part, 0.5 * part});
    Vector y(context, a.rows());
    m.apply(y, x);
    const std::vector<double> first = y.to_vector();
    const detail::Graph graph(context, [&] { m.apply(y, x); });  // on a GPU, either would throw
    y.fill(0);
    graph.replay();
    EXPECT_TRUE(same_bits(y.to_vector(), first)) << to_string(kind);
  }
}

TEST_F(Preconditioners, ARefreshReachesTheSolverThatHoldsThem) {
  const Matrix a = make_problem(context, "rough:24");
  Matrix other = a.clone();
  Vector weights = constant(a.rows(), 3);
  weights.axpy(random_rhs(a), 1.4);
  other.scale_rows(weights);
  other.scale_columns(weights);
  auto part = precond::chebyshev(other);
  Solver<double> solver(a, {.method = Method::cg, .user_preconditioner = 2.0 * part});
  const auto iterations = [&] {
    Vector x(context, a.rows());
    const SolveResult result = solver.solve(x, random_rhs(a));
    EXPECT_LE(exact_residual(a, x, random_rhs(a)), 1e-8);
    return result.iterations;
  };
  const Index unfit = iterations();
  part.refresh(a);
  const Index fit = iterations();
  EXPECT_NEAR(fit, expect_solved(a, {.preconditioner = Preconditioner::chebyshev}).iterations, 2);
  EXPECT_GT(unfit, 2 * fit);
}

TEST_F(Preconditioners, NameTheRowThatDefeatsThemAndRecover) {
  Triplets<double> entries = grid_operator<double>(5);
  const Matrix sound = matrix(25, entries);
  entries.push_back({7, 7, -4});
  const Matrix spoilt = matrix(25, entries);
  EXPECT_THAT([&] { precond::jacobi(spoilt); }, fails_with<PivotError>("row 7", "zero diagonal"));
  EXPECT_THAT([&] { precond::multigrid(spoilt); }, fails_with<PivotError>("row 7"));
  EXPECT_THAT([&] { precond::ilu0(matrix_free(sound)); }, fails_with("ilu0", "matrix-free"));

  auto part = precond::jacobi(sound);
  Vector y(context, 25);
  EXPECT_THAT([&] { part.refresh(matrix(4, grid_operator<double>(2))); }, fails_with("25 x 25", "4 x 4"));
  EXPECT_THAT([&] { part.refresh(spoilt); }, fails_with<PivotError>("row 7"));
  EXPECT_THAT([&] { part.apply(y, constant(25, 1)); }, fails_with("not set up"));
  part.refresh(sound);
  part.apply(y, constant(25, 1));
  EXPECT_EQ(y.to_vector(), std::vector(25, 0.25));
}

TEST_F(Preconditioners, AFunctionOfEitherSignServesANegativeMatrix) {
  Matrix a = matrix(400, grid_operator<double>(20));
  a.values().scale(a.values(), -1);
  const auto dividing_by = [&](double diagonal) {
    return LinearOperator<double>(context, 400, 400,
                                  [=](Vector& z, const Vector& r) { z.scale(r, 1 / diagonal); });
  };
  const SolveResult like_inverse =
      expect_solved(a, {.method = Method::cg, .user_preconditioner = dividing_by(-4)});
  const SolveResult definite =
      expect_solved_somehow(a, {.method = Method::cg, .user_preconditioner = dividing_by(4)});
  EXPECT_THAT(definite.notes, testing::ElementsAre(HasSubstr("turned the preconditioner's sign")));
  EXPECT_NEAR(definite.iterations, like_inverse.iterations, 1);
}

TEST_F(Preconditioners, MakeAStokesSolverThatDoesNotSlowWithTheMesh) {
  const auto iterations = [&](Index n, bool triangular) {
    const Matrix k = matrix(n * n, grid_operator<double>(n));
    Triplets<double> differences;
    for (Index i = 0; i < n * n / 4; ++i)
      differences.insert(differences.end(), {{i, 4 * i, 1}, {i, 4 * i + 1, -1}});
    const Matrix b = make(n * n / 4, n * n, differences);
    const BlockOperator<double> saddle({{0, 0, k}, {0, 1, b, Op::transpose}, {1, 0, b}});
    const auto velocity = precond::multigrid(k);
    const auto schur = precond::jacobi(b * precond::jacobi(k) * adjoint(b));
    const SolveOptions options =
        triangular ? SolveOptions{.method = Method::gmres,
                                  .user_preconditioner = precond::block_triangular(saddle, Uplo::upper,
                                                                                   {velocity, -1.0 * schur})}
                   : SolveOptions{.method = Method::minres,
                                  .user_preconditioner = precond::block_diagonal(velocity, schur)};
    return expect_solved(saddle.to_csr(), options, &saddle).iterations;
  };
  const Index coarse = iterations(32, false);
  EXPECT_LE(iterations(96, false), coarse * 3 / 2);
  EXPECT_LT(iterations(32, true), coarse * 2 / 3);
}

TEST_F(Preconditioners, JacobiForMinresHasTheEntriesThatItApplies) {
  const Matrix a = matrix(2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, -4}});
  const auto m = precond::jacobi(a, {.method = Method::minres, .block_size = 1});
  Vector y(context, 2);
  m.apply(y, Vector(context, std::vector{1.0, 1.0}));
  EXPECT_THAT(y.to_vector(), testing::Each(testing::DoubleEq(0.25)));
  EXPECT_EQ(m.to_csr().diagonal().to_vector(), y.to_vector());
}

TEST_F(Preconditioners, MayComeFromAnotherMatrix) {
  const Matrix low = matrix(3600, grid_operator<double>(60));
  const Matrix high = sum(low, product(low, low), 1, 1 / 16.0);  // between low and 1.5 low
  const LinearOperator<double> free = matrix_free(high);
  const Index alone = expect_solved(low, {}).iterations;
  for (const LinearOperator<double>& a : {LinearOperator<double>(high), free}) {
    const SolveResult result = expect_solved(high, {.preconditioner_matrix = low}, &a);
    EXPECT_EQ(std::pair(result.method, result.levels.at(0).nonzeros), std::pair(Method::cg, low.nonzeros()));
    EXPECT_LE(result.iterations, alone * 3 / 2);
  }

  const LinearOperator<double> negative = matrix_free(-1.0 * high);
  Solver<double> solver(negative, {.preconditioner_matrix = -1.0 * identity_operator<double>(context, 3600)});
  solver.refresh(negative, -1.0 * low);
  Vector x(context, 3600);
  const SolveResult refreshed = solver.solve(x, random_rhs(low));
  EXPECT_TRUE(refreshed.converged() && refreshed.method == Method::cg &&
              refreshed.iterations <= alone * 3 / 2);
  EXPECT_THAT([&] { solver.refresh(negative, matrix(4, grid_operator<double>(2))); },
              fails_with("preconditioning matrix 4 x 4"));
  x.fill(0);
  EXPECT_THAT(solve(high, x, random_rhs(low), {.preconditioner_matrix = matrix(3600, {})}).message,
              HasSubstr("preconditioning matrix is singular"));
}

TEST_F(Preconditioners, NeedOnlyTheDiagonalToSmooth) {
  Matrix a = matrix(400, grid_operator<double>(20));
  Vector weights = constant(400, 3);
  weights.axpy(random_rhs(a), 1.4);
  a.scale_rows(weights);
  a.scale_columns(weights);
  const LinearOperator<double> free = with_diagonal_only(a);
  const SolveResult chosen = expect_solved(a, {}, &free);
  EXPECT_EQ(chosen.preconditioner, Preconditioner::jacobi);
  EXPECT_NEAR(chosen.iterations, expect_solved(a, {.preconditioner = Preconditioner::jacobi}).iterations, 1);
  const SolveOptions polynomial{.preconditioner = Preconditioner::chebyshev};
  EXPECT_NEAR(expect_solved(a, polynomial, &free).iterations, expect_solved(a, polynomial).iterations, 2);
}

TEST_F(Preconditioners, ARecordableFunctionIsReplayedOnAGpu) {
  const Matrix a = matrix(2500, grid_operator<double>(50));
  Index calls = 0;
  const LinearOperator<double> free(
      context, 2500, 2500, [&](Vector& y, const Vector& x) { a.apply(y, x), ++calls; }, {.can_record = true});
  const Index iterations = expect_solved(a, {}, &free).iterations;
  ASSERT_GT(iterations, 100);
  EXPECT_EQ(calls < 20, backend == Backend::cuda) << calls;
}

TEST_F(Preconditioners, OptionsThatGoUnusedAreNamed) {
  const Matrix a = make_problem(context, "elasticity:4");
  SolveOptions options = with_problem_structure("elasticity:4");
  EXPECT_THAT(expect_solved(a, options).notes, testing::IsEmpty());
  options.preconditioner = Preconditioner::jacobi;
  options.multigrid.prolongations = {identity_operator<double>(context, a.rows())};
  const auto names_all = testing::ElementsAre(testing::AllOf(
      HasSubstr("jacobi"), HasSubstr("block size"), HasSubstr("coordinates"), HasSubstr("prolongations")));
  EXPECT_THAT(expect_solved(a, options).notes, names_all);
  EXPECT_THAT(precond::jacobi(a, options).notes(), names_all);
  EXPECT_THAT(expect_solved(a, {.preconditioner = Preconditioner::none, .preconditioner_matrix = a}).notes,
              Contains(HasSubstr("preconditioning matrix")));
}

}  // namespace
}  // namespace lafem::test
