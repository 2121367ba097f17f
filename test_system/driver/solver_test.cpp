#include "support/files.hpp"
#include "support/sparse.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

using testing::HasSubstr;

template <class T>
class Solving : public OnBackend {};
TYPED_TEST_SUITE(Solving, ArithmeticFormats, FormatName);

TYPED_TEST(Solving, EveryProblemToItsTrueResidual) {
  using T = TypeParam;
  const double tolerance = std::is_same_v<T, Number<T>> ? 1e-11 : 1e-5;
  for (const char* name : {"laplace7:9", "q1:7", "rough:8", "tets:8"}) {
    const auto a = make_problem(this->context, name).template convert<T>();
    const DenseVector<T> b(this->context, random_entries<T>(a.rows(), 1));
    for (const SolveOptions& options : {SolveOptions{.tolerance = tolerance},
                                        {.tolerance = tolerance, .precision = Precision::full},
                                        {.tolerance = tolerance, .preconditioner = Preconditioner::none}}) {
      DenseVector<T> x(this->context, random_entries<T>(a.rows(), 2));
      const SolveResult result = solve(a, x, b, options);
      ASSERT_TRUE(result.converged()) << name << ": " << result.message;
      const double residual = exact_residual(a, x, b);
      EXPECT_LE(residual, tolerance);
      EXPECT_NEAR(result.relative_residual, residual, 0.01 * tolerance);
    }
  }
}

TYPED_TEST(Solving, AToleranceBeyondTheFormatStagnates) {
  using T = TypeParam;
  const auto a = make_problem(this->context, "rough:6").template convert<T>();
  const DenseVector<T> b(this->context, random_entries<T>(a.rows(), 1));
  DenseVector<T> x(this->context, a.rows());
  const SolveResult result = solve(a, x, b, {.tolerance = 0});
  EXPECT_EQ(result.status, SolveStatus::stagnated);
  EXPECT_LT(result.iterations, 500);
  EXPECT_LT(exact_residual(a, x, b), 20 * roundoff<T>);
}

class Solvers : public OnBackend {
 protected:
  using Matrix = SparseMatrixCSR<double>;
  using Vector = DenseVector<double>;

  Matrix matrix(Index n, const std::vector<Triplet<double>>& entries) const {
    return Matrix::from_triplets(context, n, n, entries);
  }
  Vector random_rhs(const Matrix& a) const { return {context, random_entries<double>(a.rows(), 1)}; }

  /// The Laplacian of a ring with uneven weights, whose null space is the constants.
  Matrix neumann(Index n) const {
    std::vector<Triplet<double>> entries;
    for (Index i = 0; i < n; ++i) {
      const Index j = (i + 1) % n;
      const double w = 1.5 + std::sin(double(i));
      entries.insert(entries.end(), {{i, i, w}, {j, j, w}, {i, j, -w}, {j, i, -w}});
    }
    return matrix(n, entries);
  }

  void expect_blamed(const Matrix& a, Vector x, const Vector& b, SolveStatus status, Index row,
                     const char* words) const {
    const std::vector<double> start = x.to_vector();
    const SolveResult result = solve(a, x, b, {.preconditioner = Preconditioner::jacobi});
    EXPECT_EQ(std::tuple(result.status, result.row, result.iterations), std::tuple(status, row, 0));
    EXPECT_THAT(result.message, testing::AllOf(HasSubstr("row " + std::to_string(row)), HasSubstr(words)));
    EXPECT_TRUE(same_bits(x.to_vector(), start));
  }
};

TEST_F(Solvers, AZeroRightHandSideOrAnExactStartTakesNoIteration) {
  const Matrix a = make_problem(context, "rough:5");
  Vector x = random_rhs(a);
  Solver<double> solver(a);
  for (const bool zero : {true, false}) {
    const SolveResult result = solver.solve(x, zero ? Vector(context, a.rows()) : times_ones(a));
    EXPECT_TRUE(result.converged());
    EXPECT_EQ(result.iterations, 0);
    EXPECT_EQ(x.sum(), zero ? 0 : 125);
    x.fill(1);
  }
  Vector nothing(context, 0);
  EXPECT_TRUE(solve(matrix(0, {}), nothing, nothing.clone()).converged());
}

TEST_F(Solvers, ScalingTheSystemScalesTheSolution) {
  for (const auto& [a_scale, b_scale] :
       {std::pair{1.0, 1e-20}, {1.0, 1e200}, {1.0, 1e-300}, {1e200, 1.0}, {1e-200, 1e-150}, {-1.0, 1.0}}) {
    Matrix a = make_problem(context, "rough:6");
    Vector b = times_ones(a);
    a.values().scale(a.values(), a_scale);
    b.scale(b, b_scale);
    Vector x(context, a.rows());
    const SolveResult result = solve(a, x, b, {.tolerance = 1e-12});
    ASSERT_TRUE(result.converged()) << a_scale << ' ' << b_scale << ": " << result.message;
    for (const double value : x.to_vector()) ASSERT_NEAR(value * (a_scale / b_scale), 1, 1e-9);
  }
}

TEST_F(Solvers, BadRowsAreNamedAtOnce) {
  const Vector ones(context, {1, 1, 1});
  const Vector broken(context, {1, 1, infinity});
  const Matrix good = matrix(3, {{0, 0, 1}, {1, 1, 1}, {2, 2, 1}});
  const Matrix with_nan = matrix(3, {{0, 0, 1}, {1, 1, 1}, {1, 2, not_a_number}, {2, 2, 1}});
  expect_blamed(with_nan, Vector(context, 3), ones, SolveStatus::not_finite, 1, "matrix");
  expect_blamed(with_nan, Vector(context, 3), Vector(context, 3), SolveStatus::not_finite, 1, "matrix");
  expect_blamed(good, Vector(context, 3), broken, SolveStatus::not_finite, 2, "right-hand side");
  expect_blamed(good, broken.clone(), ones, SolveStatus::not_finite, 2, "start");
  expect_blamed(matrix(3, {{0, 0, 1}, {2, 2, 1}}), Vector(context, 3), ones, SolveStatus::singular, 1,
                "empty");
  expect_blamed(matrix(3, {{0, 0, 1}, {1, 1, 1}, {1, 2, 1}, {2, 1, 1}}), Vector(context, 3), ones,
                SolveStatus::zero_diagonal, 2, "zero diagonal");
}

TEST_F(Solvers, PureNeumannNeedsARightHandSideOfZeroMean) {
  const Matrix a = neumann(200);
  Vector b = random_rhs(a);
  Vector mean(context, 200);
  mean.fill(b.sum() / 200);
  b.axpy(mean, -1);
  Vector x(context, 200);
  EXPECT_TRUE(solve(a, x, b).converged());

  b.axpy(mean, 3);
  x.fill(0);
  const SolveResult result = solve(a, x, b);
  EXPECT_FALSE(result.converged());
  EXPECT_LT(result.iterations, 2000);
  EXPECT_THAT(result.message, HasSubstr("non-zero mean"));
  EXPECT_TRUE(std::isfinite(x.norm2()));
  EXPECT_NEAR(result.relative_residual / exact_residual(a, x, b), 1, 0.5);
}

TEST_F(Solvers, MatricesThatCgCannotTakeAreRecognised) {
  const Vector b(context, {1, 0});
  for (const double coupling : {2.0, 1.0}) {  // indefinite, then singular
    Vector x(context, 2);
    const SolveResult result = solve(matrix(2, {{0, 0, 1}, {1, 1, 1}, {0, 1, coupling}, {1, 0, coupling}}), x,
                                     Vector(context, {1, -1}));
    EXPECT_EQ(result.converged(), coupling == 2)
        << "b is an eigenvector, so one step is exact if there is one";
    EXPECT_TRUE(std::isfinite(x.norm2()));
  }
  Vector x(context, 2);
  EXPECT_THAT(solve(matrix(2, {{0, 0, 1}, {1, 1, 1}, {0, 1, 3}, {1, 0, -3}}), x, b).message,
              HasSubstr("not symmetric"));

  Matrix shifted = make_problem(context, "laplace7:6");
  shifted.set(100, 100, -6);
  Vector y(context, shifted.rows());
  EXPECT_EQ(solve(shifted, y, random_rhs(shifted), {.preconditioner = Preconditioner::none}).status,
            SolveStatus::indefinite);
}

TEST_F(Solvers, ASolutionThatOverflowsIsNotStored) {
  Vector x(context, 1);
  EXPECT_EQ(solve(matrix(1, {{0, 0, 1e-200}}), x, Vector(context, {1e200})).status, SolveStatus::not_finite);
  EXPECT_EQ(x.get(0), 0);
}

TEST_F(Solvers, GiveTheSameBitsEveryTime) {
  const Matrix a = make_problem(context, "tets:24");
  const Vector b = random_rhs(a);
  Solver<double> reused(a, {.tolerance = 1e-3});
  std::vector<double> first;
  for (int repeat = 0; repeat < 20; ++repeat) {
    const Threads threads(1 + repeat % 3);
    context.set_debug(repeat == 4);
    context.set_kernels(repeat == 6 ? Kernels::vendor : Kernels::automatic);
    Vector x(context, a.rows());
    ASSERT_TRUE((repeat % 2 == 0 ? solve(a, x, b, {.tolerance = 1e-3}) : reused.solve(x, b)).converged());
    if (repeat == 0) first = x.to_vector();
    ASSERT_TRUE(same_bits(x.to_vector(), first)) << repeat;
  }
}

TEST_F(Solvers, AreRefreshedAndOutliveTheirMatrix) {
  Solver<double> solver(matrix(2, {{0, 0, 2}, {1, 1, 4}}));
  const Vector b(context, {8, 8});
  Vector x(context, 2);
  EXPECT_EQ(solver.solve(x, b).iterations, 1);
  EXPECT_EQ(x.to_vector(), (std::vector<double>{4, 2}));
  solver.refresh(matrix(2, {{0, 0, 8}, {1, 1, 1}}));
  EXPECT_EQ(solver.solve(x, b).iterations, 1);
  EXPECT_EQ(x.to_vector(), (std::vector<double>{1, 8}));
}

TEST_F(Solvers, ReportProgressAndTheirChoices) {
  const Matrix a = make_problem(context, "laplace7:12");
  Vector x(context, a.rows());
  std::vector<std::pair<Index, double>> seen;
  const SolveResult result = solve(a, x, random_rhs(a), {.progress = [&](Index iterations, double estimate) {
                                     seen.emplace_back(iterations, estimate);
                                   }});
  ASSERT_GE(seen.size(), 2);
  EXPECT_LT(seen.back().first, result.iterations);
  EXPECT_LT(seen.back().second, 1e-3 * seen.front().second);
  EXPECT_GT(seen.back().second, 1e-8);
  EXPECT_EQ(std::tuple(result.method, result.preconditioner, result.precision),
            std::tuple(Method::cg, Preconditioner::jacobi, Precision::mixed));
}

TEST_F(Solvers, BadArgumentsThrow) {
  const Matrix a = matrix(2, {{0, 0, 1}, {1, 1, 1}});
  Vector x(context, 2);
  EXPECT_THAT([&] { solve(Matrix::from_triplets(context, 2, 3, {}), x, x.clone()); }, fails_with("2 x 3"));
  EXPECT_THAT([&] { solve(a, x, Vector(context, 3)); }, fails_with("b has 3"));
  EXPECT_THAT([&] { solve(a, x, x); }, fails_with("overlaps"));
  EXPECT_THAT([&] { solve(a, x, x.clone(host)); }, fails_with("different contexts"));
  EXPECT_THAT([&] { solve(a, x, x.clone(), {.tolerance = not_a_number}); }, fails_with("tolerance"));
  EXPECT_THAT([&] { solve(a, x, x.clone(), {.max_iterations = -1}); }, fails_with("limit"));
}

class RealMatrices : public WithData {
 protected:
  template <class T>
  void expect_solved(const std::map<std::string, std::string>& row) {
    const auto a = read_matrix_market<SparseMatrixCSR<T>>(context, data_folder / "matrices" / row.at("file"));
    EXPECT_THAT(a.values().to_vector(),
                testing::Contains(testing::Ne(T{})).Times(std::stoi(row.at("nonzeros"))));
    const DenseVector<T> b = times_ones(a);
    DenseVector<T> x(context, a.rows());
    const SolveResult result = solve(a, x, b);
    const double residual = exact_residual(a, x, b);
    if (result.converged()) {
      EXPECT_LE(residual, 1e-8);
    }
    if (row.at("positive_definite") != "yes") {
      EXPECT_LT(result.iterations, 5000);
    } else if (row.at("jacobi_cg") == "no") {
      EXPECT_THAT(result.status, testing::AnyOf(SolveStatus::converged, SolveStatus::stagnated));
      EXPECT_LT(residual, 1e-7);
    } else {
      EXPECT_TRUE(result.converged()) << result.message;
      EXPECT_LE(double(result.iterations), 1.15 * std::stod(row.at("jacobi_cg")));
    }
  }
};

TEST_F(RealMatrices, AreSolvedOrPromptlyGivenUp) {
  const auto table = read_table(data_folder / "matrices/INDEX.tsv");
  ASSERT_FALSE(table.empty());
  for (const auto& row : table) {
    SCOPED_TRACE(row.at("file"));
    if (row.at("field") == "complex") expect_solved<Z>(row);
    else expect_solved<double>(row);
  }
}

}  // namespace
}  // namespace lafem::test
