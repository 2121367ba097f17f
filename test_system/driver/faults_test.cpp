#include "support/files.hpp"
#include "support/solving.hpp"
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

/// Each fault, for every method, with Jacobi and with the automatic choice.
class Solvers : public SolverFixture {
 protected:
  template <class Check>
  static void for_each_solver(const Check& check) {
    for (const Preconditioner preconditioner : {Preconditioner::jacobi, Preconditioner::automatic}) {
      for (const Method method : {Method::automatic, Method::cg, Method::pipelined_cg, Method::minres,
                                  Method::bicgstab, Method::gmres}) {
        SCOPED_TRACE(testing::Message() << to_string(method) << ", " << to_string(preconditioner));
        check(SolveOptions{.method = method, .preconditioner = preconditioner});
      }
    }
  }

  void expect_blamed(const Matrix& a, const Vector& start, const Vector& b, SolveStatus status, Index row,
                     const char* words) const {
    for_each_solver([&](SolveOptions options) {
      if (status == SolveStatus::zero_diagonal) options.preconditioner = Preconditioner::jacobi;
      Vector x = start.clone();
      const SolveResult result = solve(a, x, b, options);
      EXPECT_EQ(std::tuple(result.status, result.row, result.iterations), std::tuple(status, row, 0));
      EXPECT_THAT(result.message, testing::AllOf(HasSubstr("row " + std::to_string(row)), HasSubstr(words)));
      EXPECT_TRUE(same_bits(x.to_vector(), start.to_vector()));
    });
  }
};

TEST_F(Solvers, AZeroRightHandSideOrAnExactStartTakesNoIteration) {
  const Matrix a = make_problem(context, "rough:5");
  Vector x = random_rhs(a);
  for_each_solver([&](const SolveOptions& options) {
    Solver<double> solver(a, options);
    for (const bool zero : {true, false}) {
      const SolveResult result = solver.solve(x, zero ? Vector(context, a.rows()) : times_ones(a));
      EXPECT_TRUE(result.converged());
      EXPECT_EQ(result.iterations, 0);
      EXPECT_EQ(x.sum(), zero ? 0 : 125);
      x.fill(1);
    }
  });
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
    const double expected = b_scale / a_scale;
    for_each_solver([&](SolveOptions options) {
      options.tolerance = 1e-12;
      for (const Precision precision : {Precision::full, Precision::half}) {
        options.precision = precision;
        Vector x(context, a.rows());
        const SolveResult result = solve(a, x, b, options);
        ASSERT_TRUE(result.converged()) << expected << ": " << result.message;
        for (const double value : x.to_vector()) ASSERT_NEAR(value / expected, 1, 1e-9);
      }
    });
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
  const Matrix a = matrix(400, grid_operator<double>(20, 0, 0, true));
  for_each_solver([&](const SolveOptions& options) {
    Vector b = random_rhs(a);
    const Vector mean = constant(400, b.sum() / 400);
    b.axpy(mean, -1);
    Vector x(context, 400);
    Solver<double> solver(a, options);
    EXPECT_TRUE(solver.solve(x, b).converged());

    b.axpy(mean, 3);
    x.fill(0);
    const SolveResult result = solver.solve(x, b);
    EXPECT_FALSE(result.converged());
    EXPECT_LT(result.iterations, 2000);
    EXPECT_THAT(result.message, HasSubstr("non-zero mean"));
    EXPECT_TRUE(std::isfinite(x.norm2()));
    EXPECT_GE(result.relative_residual, 0.99 * exact_residual(a, x, b));
  });
}

TEST_F(Solvers, MatricesThatCgCannotTakeAreRecognised) {
  const SolveOptions cg{.method = Method::cg, .preconditioner = Preconditioner::none};
  Vector x(context, 2);
  EXPECT_THAT(
      solve(matrix(2, {{0, 0, 1}, {1, 1, 1}, {0, 1, 3}, {1, 0, -3}}), x, Vector(context, {1, 0}), cg).message,
      HasSubstr("not symmetric"));

  Matrix shifted = make_problem(context, "laplace7:6");
  shifted.set(100, 100, -6);
  Vector y(context, shifted.rows());
  const SolveResult result = solve(shifted, y, random_rhs(shifted), cg);
  EXPECT_EQ(result.status, SolveStatus::indefinite);
  EXPECT_THAT(result.message, HasSubstr("try the preconditioner direct, or the solver gmres"));
}

TEST_F(Solvers, ASingularSystemWithNoSolutionEndsPromptly) {
  const Matrix a = matrix(3, {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 4}, {2, 2, 1}});
  const Vector b(context, {1, 0, 1});
  for_each_solver([&](const SolveOptions& options) {
    Vector x(context, 3);
    const SolveResult result = solve(a, x, b, options);
    EXPECT_FALSE(result.converged());
    EXPECT_LT(result.iterations, 3000);
    EXPECT_TRUE(std::isfinite(x.norm2()));
    EXPECT_GE(result.relative_residual, 0.99 * exact_residual(a, x, b));
  });
}

TEST_F(Solvers, AStepThatIsExactDividesNoZeros) {
  const Matrix diagonal = matrix(3, {{0, 0, 2}, {1, 1, 0.5}, {2, 2, 8}});
  for_each_solver(
      [&](const SolveOptions& options) { EXPECT_EQ(expect_solved(diagonal, options).iterations, 1); });
  const auto complex = SparseMatrixCSR<Z>::from_triplets(
      context, 3, 3, Triplets<Z>{{0, 0, {1, 1}}, {1, 1, {2, -1}}, {2, 2, {0, 3}}});
  EXPECT_LE(
      expect_solved(complex,
                    {.tolerance = 1e-13, .method = Method::gmres, .preconditioner = Preconditioner::none})
          .iterations,
      3);
}

TEST_F(Solvers, ALimitBetweenRestartsLeavesTheLatestIterate) {
  Triplets<double> entries;
  for (Index i = 0; i < 48; ++i) {
    for (Index j = 0; j < 48; ++j) entries.push_back({i, j, 1 / double(i + j + 1)});
  }
  const Matrix hilbert = matrix(48, entries);
  Vector x(context, 48);
  const SolveResult result = solve(
      hilbert, x, times_ones(hilbert),
      {.max_iterations = 3, .method = Method::gmres, .preconditioner = Preconditioner::none, .restart = 2});
  EXPECT_EQ(std::pair(result.status, result.iterations), std::pair(SolveStatus::max_iterations, 3L));
  EXPECT_NEAR(exact_residual(hilbert, x, times_ones(hilbert)), result.history[3], 1e-12);
  EXPECT_LT(result.history[3], result.history[2]);
}

TEST_F(Solvers, ASolutionThatOverflowsIsNotStored) {
  for_each_solver([&](const SolveOptions& options) {
    Vector x(context, 1);
    EXPECT_EQ(solve(matrix(1, {{0, 0, 1e-200}}), x, Vector(context, {1e200}), options).status,
              SolveStatus::not_finite);
    EXPECT_EQ(x.get(0), 0);
  });
}

TEST_F(Solvers, GiveTheSameBitsEveryTime) {
  const Matrix a = make_problem(context, "tets:22");
  const Vector b = random_rhs(a);
  for_each_solver([&](SolveOptions options) {
    options.tolerance = 1e-3;
    Solver<double> reused(a, options);
    std::vector<double> first;
    for (int repeat = 0; repeat < (options.method == Method::automatic ? 20 : 5); ++repeat) {
      const Threads threads(1 + repeat % 3);
      context.set_debug(repeat == 4);
      context.set_kernels(repeat == 2 ? Kernels::vendor : Kernels::automatic);
      context.set_tuning(repeat == 6 || repeat == 8 ? Tuning::search : Tuning::off);
      Vector x(context, a.rows());
      ASSERT_TRUE((repeat % 2 == 0 ? solve(a, x, b, options) : reused.solve(x, b)).converged());
      if (repeat == 0) first = x.to_vector();
      ASSERT_TRUE(same_bits(x.to_vector(), first)) << repeat;
    }
    context.set_debug(false);
  });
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

TEST_F(Solvers, ReportEachIterationAndTheirChoices) {
  const Matrix a = make_problem(context, "rough:16");
  for (const Preconditioner preconditioner : {Preconditioner::jacobi, Preconditioner::automatic}) {
    std::vector<double> seen{1};
    const auto progress = [&](Index iteration, double estimate) {
      EXPECT_EQ(iteration, std::ssize(seen));
      seen.push_back(estimate);
    };
    const SolveResult result = expect_solved(a, {.preconditioner = preconditioner, .progress = progress});
    EXPECT_EQ(seen, result.history);
    EXPECT_NEAR(seen.back() / result.relative_residual, 1, 0.2);
    EXPECT_EQ(std::pair(result.method, result.precision), std::pair(Method::cg, Precision::half));
    EXPECT_EQ(result.levels.empty(), preconditioner == Preconditioner::jacobi);
  }
}

TEST_F(Solvers, OptionsAreSetByName) {
  SolveOptions options;
  set_option(options, "solver", "pipelined-cg");
  set_option(options, "level-precisions", "half,double");
  set_option(options, "restart", "010");
  EXPECT_EQ(std::tuple(options.method, options.multigrid.precisions, options.restart),
            std::tuple(Method::pipelined_cg, std::vector{Precision::half, Precision::full}, 10));
  EXPECT_THAT([&] { set_option(options, "cycle", "x"); }, fails_with("'x'", "v|w|f"));
  EXPECT_THAT([&] { set_option(options, "tol", "-1"); }, fails_with("tol", "'-1'"));
  EXPECT_THAT([&] { set_option(options, "speed", "1"); }, fails_with("'speed'", "max-iter"));
  EXPECT_THAT([&] { Solver<double>(matrix(1, {}), {.restart = 0}); }, fails_with("restart", "between 1"));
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
  void expect_file_solved(const std::map<std::string, std::string>& row) {
    const auto a = read_matrix_market<SparseMatrixCSR<T>>(context, data_folder / "matrices" / row.at("file"));
    EXPECT_THAT(a.values().to_vector(),
                testing::Contains(testing::Ne(T{})).Times(std::stoi(row.at("nonzeros"))));
    const DenseVector<T> b = times_ones(a);
    DenseVector<T> x(context, a.rows());
    const SolveResult result = solve(a, x, b);
    const bool is_at_the_limit = row.at("file") == "nos7.mtx";  // a direct solver gets 3e-8
    EXPECT_TRUE(result.converged() || (is_at_the_limit && result.status == SolveStatus::stagnated))
        << result.message;
    EXPECT_LE(exact_residual(a, x, b), result.converged() ? 1e-8 : 1e-7);
    if (row.at("positive_definite") != "yes") return;

    x.fill(0);
    SolveOptions options{
        .method = Method::cg, .preconditioner = Preconditioner::jacobi, .precision = Precision::full};
    const SolveResult jacobi = solve(a, x, b, options);
    EXPECT_TRUE(jacobi.converged() || (is_at_the_limit && jacobi.status == SolveStatus::stagnated))
        << jacobi.message;
    EXPECT_LE(exact_residual(a, x, b), jacobi.converged() ? 1e-8 : 1e-7);

    if (is_at_the_limit) return;

    // SciPy stops at the plain residual, which small rows may leave behind.
    options.max_iterations = std::lround(1.15 * std::stod(row.at("jacobi_cg")));
    if (jacobi.iterations <= options.max_iterations) return;
    x.fill(0);
    EXPECT_LE(solve(a, x, b, options).relative_residual, 1e-8);
  }
};

TEST_F(RealMatrices, AreSolvedWithNoOptions) {
  const auto table = read_table(data_folder / "matrices/INDEX.tsv");
  ASSERT_FALSE(table.empty());
  for (const auto& row : table) {
    SCOPED_TRACE(row.at("file"));
    if (row.at("field") == "complex") expect_file_solved<Z>(row);
    else expect_file_solved<double>(row);
  }
}

}  // namespace
}  // namespace lafem::test
