#include "support/solving.hpp"

namespace lafem::test {
namespace {

using testing::HasSubstr;

template <class T>
class Methods : public SparseFixture<T> {};
TYPED_TEST_SUITE(Methods, ArithmeticFormats, FormatName);

TYPED_TEST(Methods, SolveWithEveryPreconditionerAndPrecision) {
  using T = TypeParam;
  using enum Preconditioner;
  const double tolerance = std::is_same_v<T, Number<T>> ? 1e-11 : 1e-5;
  const auto a = this->make(400, 400, grid_operator<T>(20, 0, 0.01));
  for (const Method method : all_methods) {
    const auto iterations = [&](Preconditioner preconditioner, Precision precision) {
      const SolveResult result = expect_solved(a, {.tolerance = tolerance,
                                                   .method = method,
                                                   .preconditioner = preconditioner,
                                                   .precision = precision,
                                                   .block_size = preconditioner == block_jacobi ? 30 : 0});
      EXPECT_EQ(std::pair(result.method, result.preconditioner), std::pair(method, preconditioner));
      return result.iterations;
    };
    const Index plain = iterations(none, Precision::full);
    EXPECT_NEAR(iterations(jacobi, Precision::full), plain, 0.25 * plain);
    for (const Preconditioner preconditioner : {block_jacobi, chebyshev, ilu0, multigrid}) {
      EXPECT_LT(iterations(preconditioner, Precision::full), plain) << to_string(preconditioner);
      iterations(preconditioner, Precision::half);
    }
    for (const Precision precision : {Precision::single, Precision::bfloat16, Precision::fixed16})
      iterations(jacobi, precision);
  }
}

TYPED_TEST(Methods, AutomaticChoicesFitTheMatrix) {
  using T = TypeParam;
  SolveOptions options{.tolerance = std::is_same_v<T, Number<T>> ? 1e-10 : 1e-4};
  const auto with = [&](double flow, Z shift) {
    return expect_solved(this->make(900, 900, grid_operator<T>(30, flow, shift)), options);
  };
  EXPECT_EQ(with(0, 0).preconditioner, detail::ComplexEntry<T> && has_direct_solver()
                                           ? Preconditioner::direct
                                           : Preconditioner::multigrid);
  EXPECT_NE(with(3, 0).method, Method::cg);
  options.multigrid.coarse_rows = 150;  // puts multigrid first
  EXPECT_EQ(with(0, 0).preconditioner, Preconditioner::multigrid);
  const SolveResult indefinite =
      expect_solved_somehow(this->make(900, 900, grid_operator<T>(30, 0, -1.03)), options);
  EXPECT_NE(indefinite.method, Method::cg);
  EXPECT_THAT(indefinite.notes, testing::Contains(HasSubstr("changed from cg with amg")));
}

class Krylov : public SolverFixture {};

TEST_F(Krylov, MinresAndGmresMinimiseTheSameResidual) {
  const Matrix a = matrix(400, grid_operator<double>(20, 0, -1.03));
  const auto history = [&](Method method) {
    Vector x(context, 400);
    const SolveResult result =
        solve(a, x, random_rhs(a),
              {.max_iterations = 15, .method = method, .preconditioner = Preconditioner::none});
    EXPECT_NEAR(result.history.back(), exact_residual(a, x, random_rhs(a)), 1e-12);
    return result.history;
  };
  EXPECT_THAT(history(Method::minres),
              testing::Pointwise(testing::DoubleNear(1e-10), history(Method::gmres)));
  expect_solved(a, {.method = Method::minres, .preconditioner = Preconditioner::jacobi});
}

TEST_F(Krylov, IncompleteFactorsAreExactWhereNothingIsDropped) {
  Triplets<double> line;
  for (Index i = 0; i < 300; ++i)
    line.insert(line.end(), {{i, i, 3.0 + double(i % 3)},
                             {i, std::max<Index>(i - 1, 0), -2},
                             {i, std::min<Index>(i + 1, 299), -0.5}});
  EXPECT_EQ(
      expect_solved(matrix(300, line), {.method = Method::gmres, .preconditioner = Preconditioner::ilu0})
          .iterations,
      1);

  const Matrix b = random(30, 100, 6, true);
  Triplets<double> shift;
  for (Index i = 0; i < 30; ++i) shift.push_back({i, 3 * i, 9});
  const Matrix constraints = sum(b, make(30, 100, shift));
  const BlockOperator<double> saddle({{0, 0, matrix(100, grid_operator<double>(10))},
                                      {0, 1, constraints, Op::transpose},
                                      {1, 0, constraints}});
  EXPECT_EQ(expect_solved(saddle.to_csr(),
                          {.preconditioner = Preconditioner::ilu, .drop_tolerance = 0, .fill = 1000}, &saddle)
                .iterations,
            1);
  Vector x(context, 130);
  EXPECT_EQ(solve(saddle, x, constant(130, 1), {.preconditioner = Preconditioner::ilu0}).row, 100);
}

TEST_F(Krylov, GmresTakesANarrowBasis) {
  const Matrix a = matrix(900, grid_operator<double>(30, 2));
  for (const Precision basis :
       {Precision::single, Precision::half, Precision::bfloat16, Precision::fixed16}) {
    for (const Preconditioner preconditioner : {Preconditioner::none, Preconditioner::ilu0})
      expect_solved(a, {.tolerance = 1e-11,
                        .method = Method::gmres,
                        .preconditioner = preconditioner,
                        .restart = 20,
                        .basis = basis});
  }
}

TEST_F(Krylov, ReliableUpdatesKeepThePaceOfDouble) {
  const Matrix a = make_problem(context, "rough:14");
  const auto solved = [&](Precision precision, Correction correction) {
    const SolveResult result = expect_solved(a, {.tolerance = 1e-12,
                                                 .preconditioner = Preconditioner::jacobi,
                                                 .precision = precision,
                                                 .correction = correction});
    EXPECT_EQ(result.precision, precision);
    return result.iterations;
  };
  const Index in_double = solved(Precision::full, Correction::reliable_updates);
  for (const Precision precision :
       {Precision::single, Precision::half, Precision::fixed16, Precision::bfloat16}) {
    const Index reliable = solved(precision, Correction::reliable_updates);
    EXPECT_LE(reliable, in_double * 5 / 4);
    EXPECT_LE(reliable, solved(precision, Correction::refinement));
  }
  EXPECT_LE(expect_solved(make_problem(context, "aniso:20"), {}).iterations, 25);
}

TEST_F(Krylov, APrecisionThatIsTooLowStepsUpAndSaysSo) {
  const Matrix laplace = matrix(900, grid_operator<double>(30));
  Matrix plate = product(laplace, laplace);
  const Vector scales(context, random_entries<double>(900, 5));
  Vector positive = constant(900, 3);
  positive.axpy(scales, 0.5);
  plate.scale_rows(positive);
  plate.scale_columns(positive);
  const SolveResult result = expect_solved_somehow(plate, {.tolerance = 1e-9,
                                                           .method = Method::cg,
                                                           .preconditioner = Preconditioner::jacobi,
                                                           .precision = Precision::bfloat16});
  EXPECT_THAT(result.precision, testing::AnyOf(Precision::single, Precision::full));
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("stepped up from bfloat16 to float")));
}

TYPED_TEST(Methods, TakeOperatorsAndPreconditionersOfTheUsers) {
  using T = TypeParam;
  const double tolerance = std::is_same_v<T, Number<T>> ? 1e-10 : 1e-4;
  const auto a = this->make(144, 144, grid_operator<T>(12));
  Index calls = 0;
  const LinearOperator<T> free(this->context, 144, 144,
                               [&](DenseVector<T>& y, const DenseVector<T>& x) { a.apply(y, x), ++calls; });
  const SolveResult plain = expect_solved(a, {.tolerance = tolerance}, &free);
  EXPECT_EQ(plain.method, Method::cg);
  EXPECT_LE(calls, plain.iterations + 8);

  // An inner solve changes from call to call, which flexible GMRES allows.
  Solver<T> inner(a, {.tolerance = 0.05, .preconditioner = Preconditioner::jacobi});
  const LinearOperator<T> rough(this->context, 144, 144, [&](DenseVector<T>& y, const DenseVector<T>& x) {
    y.fill(0), inner.solve(y, x);
  });
  EXPECT_LE(
      expect_solved(a, {.tolerance = tolerance, .method = Method::gmres, .user_preconditioner = rough}, &free)
          .iterations,
      8);
  EXPECT_THAT([&] { Solver<T>(free, {.preconditioner = Preconditioner::jacobi}); },
              fails_with("jacobi", "matrix-free"));
}

TEST_F(Krylov, HonourFilters) {
  constexpr Index n = 900;
  const Matrix a = matrix(n, grid_operator<double>(30, 0, 0, true));
  const LinearOperator<double> free(context, n, n, [&](Vector& y, const Vector& x) { a.apply(y, x); });
  const UnitFilter unit(context, n, std::vector{0, 17, 899}, std::vector{1.0, -2.0, 5.0});
  const MeanFilter mean(constant(n, 1), a.diagonal(), 7);
  const Filter slip =
      SlipFilter(context, n, 2, std::vector{40, 41}, std::vector{3.0, 4.0, 1.0, -2.0}).then(unit);
  for (const Filter& filter : {Filter(unit), Filter(mean), slip}) {
    for (const Method method : all_methods) {
      for (const LinearOperator<double>& op : {LinearOperator<double>(a), free}) {
        Vector x = constant(n, 1);
        const SolveResult result =
            solve(op, x, random_rhs(a),
                  {.method = method, .precision = Precision::single, .filter = filter, .restart = 300});
        ASSERT_TRUE(result.converged()) << to_string(method) << result.message;
        EXPECT_LE(result.iterations, result.preconditioner == Preconditioner::multigrid ? 60 : 1000);
        Vector r(context, n);
        a.residual(r, x, random_rhs(a));
        filter.def(r);
        EXPECT_LE(r.norm2(), 2e-8 * random_rhs(a).norm2());
        Vector filtered = x.clone();
        filter.sol(filtered);
        EXPECT_LE(filtered.axpy_norm2(x, -1), 1e-6 * x.norm2());
      }
    }
  }
}

TYPED_TEST(Methods, BlockCgTakesRightHandSidesThatDependOnEachOther) {
  using T = TypeParam;
  const double tolerance = std::is_same_v<T, Number<T>> ? 1e-10 : 1e-4;
  const auto a = this->make(900, 900, grid_operator<T>(30));
  MultiVector<T> b(this->context, 900, 11);
  b.matrix().fill_random(3);
  b.vector(1).scale(b.vector(0), 1e-9);
  b.vector(4).fill(0);
  for (const auto& [preconditioner, precision] :
       {std::pair{Preconditioner::jacobi, Precision::full}, {Preconditioner::multigrid, Precision::half}}) {
    const SolveOptions options{
        .tolerance = tolerance, .preconditioner = preconditioner, .precision = precision};
    MultiVector<T> x(this->context, 900, 11);
    const std::vector<SolveResult> results = solve(a, x, b, options);
    for (Index j = 0; j < 11; ++j) {
      ASSERT_TRUE(results[j].converged()) << j << results[j].message;
      EXPECT_LE(j == 4 ? x.vector(j).norm2() : exact_residual(a, x.vector(j), b.vector(j)), 1.01 * tolerance);
    }
    EXPECT_LE(results[0].iterations,
              expect_solved(a, options).iterations + (preconditioner == Preconditioner::jacobi ? -10 : 1));
  }
  b.vector(2).set(5, entry<T>(not_a_number));
  MultiVector<T> x(this->context, 900, 11);
  const std::vector<SolveResult> results = solve(a, x, b, {.tolerance = tolerance});
  EXPECT_EQ(std::tuple(results[2].status, results[2].row, results[3].converged()),
            std::tuple(SolveStatus::not_finite, 5, true));
}

TEST_F(Krylov, QuadReachesWhatDoubleCannot) {
  const Matrix rounded = make_problem(context, "rough:6");
  std::vector<Triplet<Quad>> entries;
  for (const auto& [row, column, value] : rounded.to_triplets())
    entries.insert(entries.end(), {{row, column, Quad(value) / 7}, {row, column, Quad(value) / 3}});
  const auto a = QuadMatrixCSR::from_triplets(216, 216, entries);
  QuadVector b(216);
  for (const auto& [row, column, value] : entries) b.span()[row] += value / (column + 1);
  QuadVector x(216);
  const SolveResult result = solve(context, a, x, b, {.tolerance = 1e-30, .precision = Precision::half});
  ASSERT_TRUE(result.converged()) << result.message;
  for (Index i = 0; i < 216; ++i) ASSERT_LT(double(abs(x.span()[i] - Quad(1) / (i + 1))), 1e-28);
  EXPECT_EQ(solve(context, a, x, b, {.tolerance = 0}).status, SolveStatus::stagnated);
  x = QuadVector(216);
  const Index limit = result.iterations / 2 + 1;
  EXPECT_EQ(
      solve(context, a, x, b, {.tolerance = 1e-30, .max_iterations = limit, .precision = Precision::half})
          .iterations,
      limit);
  b.span()[3] = not_a_number;
  EXPECT_EQ(solve(context, a, x, b).row, 3);
}

TEST_F(Krylov, LimitsChangeWithoutANewSetUp) {
  const Matrix a = make_problem(context, "rough:9");
  const DenseVector<double> b = a.row_sums();
  DenseVector<double> x(context, a.rows());
  Solver<double> solver(a, {.tolerance = 0.1});
  EXPECT_GT(solver.solve(x, b).relative_residual, 1e-6);
  solver.set_limits(1e-12, 2);
  EXPECT_EQ(solver.solve(x, b).iterations, 2);
  solver.set_limits(1e-12, 100);
  EXPECT_THAT([&] { solver.set_limits(-1, 0); }, fails_with("tolerance is -1"));
  EXPECT_LE(solver.solve(x, b).relative_residual, 1e-12);
}

TEST_F(Krylov, ASlicedPreconditionerMayTakeNewValues) {
  const Matrix a =
      Matrix::from_arrays(context, 2, 2, std::array{0, 1, 2}, std::array{0, 1}, std::array{2.0, 8.0});
  SparseMatrixSELL<double> m(a);
  Solver<double> solver(a, {.method = Method::cg, .user_preconditioner = m});
  const Matrix inverse =
      Matrix::from_arrays(context, 2, 2, std::array{0, 1, 2}, std::array{0, 1}, std::array{0.5, 0.125});
  m.set_values(inverse);
  DenseVector<double> x(context, 2);
  EXPECT_EQ(solver.solve(x, DenseVector<double>(context, {1, 1})).iterations, 1);
  EXPECT_EQ(x.to_vector(), (std::vector{0.5, 0.125}));
}

TEST_F(Krylov, LevelsAreReportedOnlyForMultigrid) {
  std::vector<Triplet<double>> entries{{0, 0, 1.5}};
  for (Index i = 1; i < 300; ++i)
    entries.insert(entries.end(), {{i, i, 1.5}, {i, i - 1, -1}, {i - 1, i, -1}});
  DenseVector<double> x(context, 300);
  DenseVector<double> b(context, 300);
  b.fill_random();
  const SolveResult result = solve(Matrix::from_triplets(context, 300, 300, entries), x, b);
  ASSERT_NE(result.preconditioner, Preconditioner::multigrid);
  EXPECT_THAT(result.levels, testing::IsEmpty());
}

}  // namespace
}  // namespace lafem::test
