#include "support/dense_oracle.hpp"

namespace lafem::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

template <class T>
class DirectFixture : public SparseFixture<T> {
 protected:
  void SetUp() override {
    if (!has_direct_solver()) GTEST_SKIP() << "lafem was built without a direct solver";
    SparseFixture<T>::SetUp();
  }

  /// Solves for a known x. Its error must be within the condition number times the rounding of b, and as much
  /// again for each of two roundings of backward error.
  SolveResult expect_exact(const Triplets<T>& entries, Index n, double condition,
                           SolveOptions options = {}) const {
    const auto exact = random_entries<T>(n, 5);
    const DenseVector<T> b(this->context, rounded_product(n, entries, exact));
    DenseVector<T> x(this->context, n);
    options.preconditioner = Preconditioner::direct;
    options.tolerance = std::is_same_v<T, Number<T>> ? 1e-8 : 1e-5;
    SolveResult result = solve(this->make(n, n, entries), x, b, options);
    EXPECT_TRUE(result.converged()) << result.message;
    EXPECT_LE(relative_error(x.to_vector(), exact), 3 * condition * roundoff<T>);
    EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
    return result;
  }
};

template <class T>
class DirectTypes : public DirectFixture<T> {};
TYPED_TEST_SUITE(DirectTypes, ArithmeticFormats, FormatName);

/// The grid's eigenvalues are 4 - 2 cos(i pi / 21) - 2 cos(j pi / 21), from 0.045 to 7.96. None is within
/// 0.017 of 1.
TYPED_TEST(DirectTypes, FactorsEveryKindOfMatrixInEitherPrecision) {
  using T = TypeParam;
  for (const auto& [entries, condition] : {std::pair{grid_operator<T>(20), 180.0},
                                           {grid_operator<T>(20, 0, -1), 470},
                                           {grid_operator<T>(20, 3), 180}}) {
    for (const Precision precision : {Precision::full, Precision::single}) {
      for (const Ordering ordering : {Ordering::minimum_degree, Ordering::nested_dissection}) {
        const SolveResult result =
            this->expect_exact(entries, 400, condition, {.precision = precision, .direct = {ordering}});
        EXPECT_EQ(std::pair(result.preconditioner, result.precision),
                  std::pair(Preconditioner::direct, precision));
        EXPECT_LE(result.iterations, precision == Precision::full ? 3 : 6);
        EXPECT_THAT(result.notes, without_fallback());
      }
    }
  }
}

TYPED_TEST(DirectTypes, IsAPartThatInverts) {
  using T = TypeParam;
  const auto entries = grid_operator<T>(20, 3);
  const auto exact = random_entries<T>(400, 5);
  MultiVector<T> b(this->context, 400, 3);
  MultiVector<T> x(this->context, 400, 3);
  for (Index j = 0; j < 3; ++j)
    b.vector(j).scale(DenseVector<T>(this->context, rounded_product(400, entries, exact)), 1 << j);
  precond::direct(this->make(400, 400, entries)).apply(x, b);
  x.vector(2).scale(x.vector(2), 0.25);
  for (const Index j : {0, 2})
    EXPECT_LE(relative_error(x.vector(j).to_vector(), exact), 10 * 180 * roundoff<T>);
}

/// The rows differ in size, so that the two scalings of the equilibration do too.
TYPED_TEST(DirectTypes, TransposesByTheSameFactors) {
  using T = TypeParam;
  auto entries = grid_operator<T>(20, 3);
  for (auto& [row, column, value] : entries) value *= T(row % 3 == 0 ? 4 : 1);
  const auto a = this->make(400, 400, entries);
  const auto inverse = precond::direct(a);
  const DenseVector<T> exact(this->context, random_entries<T>(400, 5));
  for (const Op op : {Op::transpose, Op::conjugate_transpose, Op::none}) {
    DenseVector<T> b(this->context, 400);
    DenseVector<T> x(this->context, 400);
    a.apply(b, exact, 1.0, 0.0, op);
    inverse.apply(x, b, 1.0, 0.0, op);
    EXPECT_LE(relative_error(x.to_vector(), exact.to_vector()), 10 * 4 * 180 * roundoff<T>);
  }
  DenseVector<T> y(this->context, 400);
  EXPECT_THAT([&] { adjoint(precond::ilu0(a)).apply(y, exact); }, fails_with("only where it is Hermitian"));
}

using ComplexDirect = DirectFixture<Z>;

TEST_F(ComplexDirect, UsesComplexSymmetry) {
  Triplets<Z> entries;
  for (const auto& [row, column, value] : grid_operator<double>(20, 0, -1))
    entries.push_back({row, column, Z(value, row == column ? 0.1 : 0)});
  expect_exact(entries, 400, 80);
  const DirectCost symmetric = precond::direct_analysis(make(400, 400, entries)).cost();
  const DirectCost general = precond::direct_analysis(make(400, 400, grid_operator<Z>(20, 3))).cost();
  EXPECT_EQ(std::pair(symmetric.factorization, general.factorization),
            std::pair(std::string("LDL^T"), std::string("LU")));
  EXPECT_LT(symmetric.factor_entries, 0.7 * double(general.factor_entries));
}

class Direct : public DirectFixture<double> {
 protected:
  using Matrix = SparseMatrixCSR<double>;
  using Vector = DenseVector<double>;

  static SolveOptions named() { return {.preconditioner = Preconditioner::direct}; }
};

TEST_F(Direct, IsNotDeceivedByTheScalingOfRows) {
  Triplets<double> scaled = grid_operator<double>(20, 3);
  for (auto& [row, column, value] : scaled) value = std::ldexp(value, static_cast<int>(row * 37 % 400) - 200);
  Triplets<double> penalised = grid_operator<double>(20, 3);
  for (Index row = 0; row < 20; ++row) penalised.push_back({row, row, 1e30});
  for (const Precision precision : {Precision::full, Precision::single}) {
    expect_exact(scaled, 400, 180, {.precision = precision});
    expect_exact(penalised, 400, 180, {.precision = precision});
  }
}

TEST_F(Direct, PivotsInASaddlePoint) {
  Triplets<double> entries = grid_operator<double>(10);
  for (Index i = 0; i < 25; ++i)
    entries.insert(
        entries.end(),
        {{100 + i, 4 * i, 1}, {4 * i, 100 + i, 1}, {100 + i, 4 * i + 1, -1}, {4 * i + 1, 100 + i, -1}});
  EXPECT_THAT(expect_exact(entries, 125, 100).notes, without_fallback());

  const Matrix a = make(125, 125, entries);
  Vector x(context, 125);
  precond::direct(a).apply(x, a.row_sums());
  EXPECT_LE(relative_error(x.to_vector(), std::vector(125, 1.0)), 125 * 100 * double_roundoff);
}

TEST_F(Direct, StepsUpWhereFloatCannotCope) {
  const Matrix second = make(2000, 2000, chain<double>(2000));
  const Triplets<double> beam = product(second, second).to_triplets();
  const SolveResult result = expect_exact(beam, 2000, 2.7e12, {.precision = Precision::single});
  EXPECT_EQ(result.precision, Precision::full);
  EXPECT_THAT(result.notes, Contains(HasSubstr("stepped up from float to double")));
}

TEST_F(Direct, NamesANullPivot) {
  Triplets<double> entries = chain<double>(30);
  for (const auto& [row, column, value] : grid_operator<double>(10, 0, 0, true))
    entries.push_back({30 + row, 30 + column, value});
  const Matrix a = make(130, 130, entries);
  const auto in_floating_part = testing::AllOf(testing::Ge(30), testing::Lt(130));
  EXPECT_THAT([&] { precond::direct(a); }, fails_with<PivotError>("null pivot", "singular"));
  EXPECT_THAT(precond::direct(a, {.direct = {.allow_singular = true}}).null_pivots(),
              testing::ElementsAre(in_floating_part));

  const Vector consistent(context, rounded_product(130, entries, random_entries<double>(130, 1)));
  Vector x(context, 130);
  EXPECT_THAT(solve(a, x, consistent, named()).notes, Contains(HasSubstr("null pivot")));
  EXPECT_LE(exact_residual(a, x, consistent), 1e-12);

  const Vector ones(context, std::vector(130, 1.0));
  for (const Precision precision : {Precision::full, Precision::single}) {
    x.fill(0);
    const SolveResult result =
        solve(a, x, ones, {.preconditioner = Preconditioner::direct, .precision = precision});
    EXPECT_EQ(result.status, SolveStatus::singular) << result.message;
    EXPECT_THAT(result.row, in_floating_part);
    EXPECT_LE(exact_residual(a, x, ones), 1 + 1e-12);
  }
}

TEST_F(Direct, FindsTheNullPivotOfEveryFloatingGrid) {
  for (Index n = 2; n <= 16; ++n) {
    const Matrix a = make(n * n, n * n, grid_operator<double>(n, 0, 0, true));
    EXPECT_THAT([&] { precond::direct(a); }, fails_with<PivotError>("null pivot")) << n;
  }
}

TEST_F(Direct, KnowsItsCostBeforeItFactors) {
  constexpr Index n = 200;
  Triplets<double> entries;
  for (Index k = 0; k < n * n; ++k)
    entries.push_back({k / n, k % n, k / n == k % n ? 2.0 * n : std::sin(double(k))});
  const Matrix full = make(n, n, entries);
  auto factors = precond::direct_analysis(full);
  const DirectCost cost = factors.cost();
  EXPECT_NEAR(cost.flops, 2.0 * n * n * n / 3, 0.1 * n * n * n);
  EXPECT_NEAR(double(cost.factor_entries), n * n, 2 * n);
  EXPECT_GE(cost.bytes, 8 * n * n);

  Vector x(context, n);
  EXPECT_THAT([&] { factors.apply(x, full.row_sums()); }, fails_with("not set up"));
  factors.refresh(full);
  factors.apply(x, full.row_sums());
  EXPECT_LE(relative_error(x.to_vector(), std::vector(n, 1.0)), n * double_roundoff);
}

TEST_F(Direct, RefusesFactorsThatCannotFit) {
  const Matrix a = make(10000, 10000, grid_operator<double>(100, 0, -1.03));
  const DirectOptions tight{.memory_limit = 1 << 20};
  const auto says_both_sizes = fails_with<ResourceError>("needs", "MiB", "its limit is 1");
  EXPECT_THAT([&] { precond::direct(a, {.direct = tight}); }, says_both_sizes);
  EXPECT_THAT([&] { Solver<double>(a, {.preconditioner = Preconditioner::direct, .direct = tight}); },
              says_both_sizes);

  const Matrix small = make(900, 900, grid_operator<double>(30, 0, -1.03));
  EXPECT_EQ(expect_solved_somehow(small, {}).preconditioner, Preconditioner::direct);
  const SolveResult without = expect_solved_somehow(small, {.direct = {.memory_limit = 1000}});
  EXPECT_EQ(without.preconditioner, Preconditioner::ilu);
  EXPECT_THAT(without.notes,
              Contains(HasSubstr("gmres with direct cannot be used: the direct solver needs")));
}

TEST_F(Direct, TakesNewValuesOfAnyKindOnItsPattern) {
  Solver<double> solver(make(400, 400, grid_operator<double>(20)), named());
  const auto exact = random_entries<double>(400, 5);
  for (const auto& entries :
       {grid_operator<double>(20, 0, 1), grid_operator<double>(20, 0, -1), grid_operator<double>(20, 3),
        grid_operator<double>(20), chain<double>(400, 1e-30)}) {
    solver.refresh(make(400, 400, entries));
    Vector x(context, 400);
    EXPECT_LE(solver.solve(x, Vector(context, rounded_product(400, entries, exact))).iterations, 3);
    EXPECT_LE(relative_error(x.to_vector(), exact),
              3 * 65000 * double_roundoff);  // the chain's condition number
  }
}

TEST_F(Direct, SolvesManyRightHandSidesTogether) {
  const auto entries = grid_operator<double>(20, 3);
  constexpr Index count = 35;
  MultiVector<double> b(context, 400, count);
  for (Index j = 0; j < count; ++j)
    b.vector(j).copy(Vector(context, rounded_product(400, entries, random_entries<double>(400, j))));
  b.vector(1).fill(0);
  b.vector(2).set(7, not_a_number);
  for (const Precision precision : {Precision::full, Precision::single}) {
    MultiVector<double> x(context, 400, count);
    const auto results = solve(make(400, 400, entries), x, b,
                               {.preconditioner = Preconditioner::direct, .precision = precision});
    EXPECT_EQ(std::tuple(x.vector(1).norm2(), results[2].status, results[2].row),
              std::tuple(0, SolveStatus::not_finite, 7));
    for (Index j = 3; j < count; ++j) {
      EXPECT_TRUE(results[j].converged() && results[j].precision == precision && results[j].iterations <= 6)
          << j;
      EXPECT_LE(relative_error(x.vector(j).to_vector(), random_entries<double>(400, j)),
                3 * 180 * double_roundoff)
          << j;
    }
  }
}

TEST_F(Direct, HonoursFiltersAndLimits) {
  const Matrix a = make(400, 400, grid_operator<double>(20, 0, 0, true));
  const Vector b(context, random_entries<double>(400, 1));
  const UnitFilter unit(context, 400, std::vector{0, 17}, std::vector{1.0, -2.0});
  const MeanFilter mean(Vector(context, std::vector(400, 1.0)), a.diagonal(), 7);
  for (const Filter& filter : {Filter(unit), Filter(mean)}) {
    Vector x(context, 400);
    Vector reference(context, 400);
    EXPECT_TRUE(solve(a, x, b, {.preconditioner = Preconditioner::direct, .filter = filter}).converged());
    EXPECT_TRUE(solve(a, reference, b,
                      {.tolerance = 1e-12, .preconditioner = Preconditioner::jacobi, .filter = filter})
                    .converged());
    EXPECT_LE(relative_error(x.to_vector(), reference.to_vector()),
              1e-8);  // the condition number is below 1e4
  }
  Vector x(context, 400);
  const SolveResult cut = solve(a, x, b,
                                {.max_iterations = 1,
                                 .preconditioner = Preconditioner::direct,
                                 .precision = Precision::single,
                                 .filter = unit});
  EXPECT_EQ(std::pair(cut.status, cut.iterations), std::pair(SolveStatus::max_iterations, Index{1}));
}

TEST_F(Direct, ServesOtherMethodsAndOtherParts) {
  const Matrix a = make_problem(context, "rough:16");
  EXPECT_LE(
      expect_solved(
          a, {.method = Method::cg, .preconditioner = Preconditioner::direct, .precision = Precision::single})
          .iterations,
      3);
  const Matrix near = sum(a, diagonal_matrix(a.diagonal()), 1, 1e-3);
  EXPECT_THAT(
      expect_solved(a, {.preconditioner = Preconditioner::direct, .preconditioner_matrix = near}).iterations,
      testing::AllOf(testing::Gt(2), testing::Lt(10)));
  const SolveResult two_levels =
      expect_solved(a, {.multigrid = {.coarse_rows = 3000, .coarse_solver = Preconditioner::direct}});
  EXPECT_EQ(two_levels.levels.size(), 2);
  EXPECT_LE(two_levels.iterations, expect_solved(a, {}).iterations);
}

TEST_F(Direct, SolvesRandomPatterns) {
  for (const Index n : {1, 2, 7, 60, 301}) {
    Triplets<double> entries = random_triplets<double>(n, n, 5);
    for (auto& [row, column, value] : entries) value /= 20;  // so the rest of a row sums to less than 1/2
    for (Index row = 0; row < n; ++row) entries.push_back({row, (row + 3) % n, 1});
    expect_exact(entries, n, 6);
  }
}

class WithoutDirect : public SolverFixture {};

TEST_F(WithoutDirect, SaysWhatIsMissing) {
  if (has_direct_solver()) GTEST_SKIP() << "lafem was built with a direct solver";
  const Matrix a = matrix(900, grid_operator<double>(30, 0, -1.03));
  EXPECT_THAT([&] { precond::direct(a); }, fails_with<DeviceError>("MUMPS"));
  EXPECT_THAT(expect_solved_somehow(a, {}).notes, Contains(HasSubstr("needs MUMPS")));
}

}  // namespace
}  // namespace lafem::test
