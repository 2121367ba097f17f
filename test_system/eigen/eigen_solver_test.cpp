#include "support/coupled.hpp"
#include "support/elements.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

/// Checks residuals and orthonormality by products of its own. Values below `scale` are judged by that.
template <class T>
void expect_pairs(const LinearOperator<T>& k, const LinearOperator<std::type_identity_t<T>>& m,
                  const EigenResult<T>& result, const std::vector<double>& exact, double scale = 0) {
  EXPECT_TRUE(result.solved()) << result.message;
  EXPECT_THAT(result.notes, without_fallback());
  ASSERT_LE(result.values.size(), exact.size());
  DenseVector<T> mx(k.context(), k.rows());
  DenseVector<T> r(k.context(), k.rows());
  for (Index j = 0; j < result.vectors.count(); ++j) {
    const double size = std::max(std::abs(exact[j]), scale);
    EXPECT_NEAR(result.values[j], exact[j], 1e-8 * size) << j;
    m.apply(mx, result.vectors.vector(j));
    k.apply(r, result.vectors.vector(j));
    r.axpy(mx, -result.values[j]);
    EXPECT_LE(r.norm2(), 1.01e-8 * size * mx.norm2()) << j;
    for (Index i = 0; i <= j; ++i)
      EXPECT_LE(std::abs(result.vectors.vector(i).dot(mx) - (i == j ? 1.0 : 0.0)), 1e-11);
  }
}

class Eigenvalues : public SolverFixture {
 protected:
  void SetUp() override {
    SolverFixture::SetUp();
    if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  }

  Matrix diagonal(Index n, const std::function<double(Index)>& of) const {
    Triplets<double> entries;
    for (Index i = 0; i < n; ++i) entries.push_back({i, i, of(i)});
    return matrix(n, entries);
  }
  Matrix unit(Index n) const {
    return diagonal(n, [](Index) { return 1; });
  }

  std::vector<double> dense_values(const Matrix& k, const Matrix& m) const {
    const auto dense = [&](const Matrix& a) {
      return DenseMatrix<double>(host, a.rows(), a.rows(), dense_entries(a));
    };
    return dense_eigenpairs(dense(k), dense(m)).values;
  }

  static std::vector<double> nearest(std::vector<double> values, double target, Index count) {
    std::ranges::sort(values, {}, [&](double value) { return std::abs(value - target); });
    values.resize(count);
    std::ranges::sort(values);
    return values;
  }

  static EigenOptions with(Preconditioner kind, Index count = 6) {
    return {.count = count, .solver = {.preconditioner = kind}};
  }
};

TEST_F(Eigenvalues, TheLowestComeWithTheirRepeatsByEachPreconditioner) {
  const Matrix k = matrix(10000, grid_operator<double>(100));
  for (const auto& [kind, most] : {std::pair(Preconditioner::multigrid, 45), {Preconditioner::direct, 25}}) {
    const auto result = eigenpairs(k, with(kind, 10));
    expect_pairs(k, unit(10000), result, grid_eigenvalues(100));
    EXPECT_EQ(result.preconditioner, kind);
    EXPECT_LE(result.iterations, most);
    EXPECT_TRUE(result.converged());
    EXPECT_THAT(result.residuals, testing::Each(testing::Le(1e-8)));
  }
}

TEST_F(Eigenvalues, ComplexFloatAndMatrixFreeOperatorsServe) {
  const auto hermitian = SparseMatrixCSR<Z>::from_triplets(context, 900, 900, grid_operator<Z>(30));
  expect_pairs(hermitian, identity_operator<Z>(context, 900), eigenpairs(hermitian), grid_eigenvalues(30));

  const Matrix k = matrix(900, grid_operator<double>(30));
  const auto free =
      eigenpairs(matrix_free(k), matrix_free(unit(900)), {.solver = {.preconditioner_matrix = k}});
  expect_pairs(k, unit(900), free, grid_eigenvalues(30));
  expect_pairs(k, unit(900), eigenpairs(matrix_free(k)), grid_eigenvalues(30));

  const auto narrow = eigenpairs(k.convert<float>());
  EXPECT_TRUE(narrow.solved() && !narrow.converged());
  EXPECT_NEAR(narrow.values[5], grid_eigenvalues(30)[5], 1e-9);
  EXPECT_GT(narrow.residuals[0], 1e-7);
  EXPECT_LT(narrow.residuals[0], 0x1p-24 * 8 / narrow.values[0]);
}

TEST_F(Eigenvalues, ThoseNearAShiftAreFoundEvenIfItIsOne) {
  const Matrix k = matrix(1600, grid_operator<double>(40));
  const std::vector<double> all = grid_eigenvalues(40);
  for (const double target : {-1.0, 0.31, 1.0, all[100], 2.9, 7.5, 9.0}) {
    const auto result = eigenpairs(k, {.count = 8, .near = target});
    expect_pairs(k, unit(1600), result, nearest(all, target, 8));
    EXPECT_EQ(result.preconditioner, Preconditioner::direct);
    EXPECT_LE(result.iterations, target > 8 || target < 0 ? 100 : 40) << target;
  }
}

TEST_F(Eigenvalues, RandomPencilsAgreeWithTheDenseSolver) {
  std::mt19937 random(5);
  const auto uniform = [&] { return std::uniform_real_distribution<double>(-1, 1)(random); };
  for (int trial = 0; trial < 60; ++trial) {
    const auto n = static_cast<Index>(2 + random() % (trial % 2 == 0 ? 12 : 120));
    Triplets<double> stiffness;
    Triplets<double> mass;
    for (Index i = 0; i < n; ++i) {
      stiffness.push_back({i, i, (trial % 3 == 0 ? 0 : 6) + uniform()});
      mass.push_back({i, i, 2 + uniform()});
      for (const Index j : {(i + 1) % n, static_cast<Index>(random() % n)}) {
        const double coupling = uniform();
        stiffness.insert(stiffness.end(), {{i, j, coupling}, {j, i, coupling}});
      }
      mass.insert(mass.end(), {{i, (i + 1) % n, 0.3}, {(i + 1) % n, i, 0.3}});
    }
    const Matrix k = matrix(n, stiffness);
    const Matrix m = matrix(n, mass);
    const std::vector<double> all = dense_values(k, m);
    const auto count = static_cast<Index>(1 + random() % std::min<Index>(n, 12));
    const double target = all[random() % n] + 0.1 * uniform();
    SCOPED_TRACE(testing::Message() << "trial " << trial << ": " << count << " of " << n);
    expect_pairs(k, m, eigenpairs(k, m, {count}), all);
    expect_pairs(k, m, eigenpairs(k, m, {count, target}), nearest(all, target, count));
  }
}

TEST_F(Eigenvalues, AFreeBodyHasItsSixMotionsFirst) {
  const Lattice body({12, 4, 4});
  const Matrix k = matrix(body.rows, body.entries);
  const Matrix m = diagonal(body.rows, [](Index i) { return 1 + double(i / 3 % 2); });
  const std::vector<double> all = dense_values(k, m);
  for (const Index count : {3, 6, 10}) {
    for (const EigenOptions& options :
         {with(Preconditioner::multigrid, count), with(Preconditioner::direct, count), {count, 0.0}})
      expect_pairs(k, m, eigenpairs(k, m, options), all, count > 3 ? all[13] : all.back());
  }
}

TEST_F(Eigenvalues, ConstraintRowsAndFiltersAddNone) {
  constexpr Index n = 20;
  const auto is_fixed = [](Index i) { return i % n == 0 || i % n == n - 1; };
  const auto place = [&](Index i) { return is_fixed(i) ? -1 : i / n * (n - 2) + i % n - 1; };
  const std::vector<double> exact =
      dense_values(matrix(n * (n - 2), renumbered(free_grid(n), place)), unit(n * (n - 2)));
  const auto expect_exact = [&](const EigenResult<double>& result) {
    EXPECT_TRUE(result.converged());
    for (Index j = 0; j < 6; ++j) {
      EXPECT_NEAR(result.values[j], exact[j], 1e-8 * exact[j]);
      EXPECT_EQ(result.vectors.vector(j).get(n), 0);
    }
  };
  for (const BoundaryForm& form : boundary_forms) {
    SCOPED_TRACE(form.name);
    const Matrix k = matrix(n * n, with_boundary(free_grid(n), n, form));
    expect_exact(eigenpairs(k, unit(n * n)));
    expect_exact(
        eigenpairs(k, diagonal(n * n, [&](Index i) { return is_fixed(i) ? 0 : 1; }), {.near = 1e-12}));
  }
  std::vector<Index> fixed;
  for (Index i = 0; i < n * n; ++i) {
    if (is_fixed(i)) fixed.push_back(i);
  }
  const Matrix free = matrix(n * n, free_grid(n));
  expect_exact(eigenpairs(free, {.solver = {.filter = UnitFilter(context, n * n, fixed)}}));

  const std::vector<double> all = dense_values(free, unit(n * n));
  const MeanFilter mean(constant(n * n, 1), constant(n * n, 1), 0);
  expect_pairs(free, unit(n * n), eigenpairs(free, {.solver = {.filter = mean}}),
               {all.begin() + 1, all.end()});
}

/// Every other point of a chain has no mass, so its two springs act as one of half the stiffness.
TEST_F(Eigenvalues, UnknownsMayHaveNoMass) {
  for (const Index masses : {5, 8, 200}) {
    const Matrix k = matrix(2 * masses + 1, chain<double>(2 * masses + 1));
    const Matrix m = diagonal(k.rows(), [](Index i) { return double(i % 2); });
    const std::vector<double> exact = dense_values(matrix(masses, chain<double>(masses, 0.5)), unit(masses));
    expect_pairs(k, m, eigenpairs(k, m, {5}), exact);
    if (masses == 5) {
      EXPECT_THAT([&] { eigenpairs(k, m, {6}); }, fails_with("count asks for 6", "leave 5"));
    }
  }
}

/// The square of a chain's matrix is a beam's, with a condition number of 1.6e11.
TEST_F(Eigenvalues, ABeamEndsSoonAtTheFloorOfRounding) {
  const Matrix line = matrix(1000, chain<double>(1000));
  const auto result = eigenpairs(product(line, line), with(Preconditioner::direct));
  EXPECT_TRUE(result.at_rounding_floor) << result.message;
  EXPECT_LE(result.iterations, 25);
  for (Index j = 0; j < 6; ++j)
    EXPECT_NEAR(result.values[j], 16 * std::pow(std::sin(std::numbers::pi * double(j + 1) / 2002), 4),
                16 * 0x1p-53);
}

TEST_F(Eigenvalues, MultipliersConstrainToo) {
  Triplets<double> entries = chain<double>(100);
  entries.insert(entries.end(), {{100, 99, 1}, {99, 100, 1}});
  const Matrix k = matrix(101, entries);
  const Matrix m = diagonal(101, [](Index i) { return i < 100 ? 1 : 0; });
  expect_pairs(k, m, eigenpairs(k, m), dense_values(matrix(99, chain<double>(99)), unit(99)));
}

TEST_F(Eigenvalues, ARefreshStartsFromTheLastVectorsAndTheThreadsKeepTheBits) {
  const auto values = [&](int count) {
    const Threads threads(count);
    EigenSolver<double> solver(matrix(14400, grid_operator<double>(120)), with(Preconditioner::multigrid));
    const Index first = solver.solve().iterations;
    Triplets<double> entries = grid_operator<double>(120, 0, 1e-3);
    entries.push_back({7000, 7000, 1e-6});
    const Matrix k = matrix(14400, entries);
    solver.refresh(k);
    const auto result = solver.solve();
    EXPECT_TRUE(result.converged());
    EXPECT_LT(result.iterations, first);
    EXPECT_NEAR(result.values[0], grid_eigenvalues(120)[0] + 1e-3, 1e-6 * 4 / 14400);
    return result.values;
  };
  EXPECT_EQ(values(1), values(3));
}

TEST_F(Eigenvalues, AFailureIsAStatusAndBadInputIsNamed) {
  const Matrix k = matrix(400, grid_operator<double>(20));
  const auto cut_short = eigenpairs(k, {.solver = {.max_iterations = 2}});
  EXPECT_EQ(cut_short.status, SolveStatus::max_iterations);
  EXPECT_FALSE(cut_short.solved());
  EXPECT_GT(cut_short.residuals[5], 1e-8);

  EigenSolver<double> solver(k);
  EXPECT_THAT([&] { solver.refresh(matrix(400, grid_operator<double>(20, 1))); },
              fails_with("not symmetric"));
  EXPECT_THAT([&] { solver.solve(); }, fails_with("refresh has failed"));
  solver.refresh(k);
  expect_pairs(k, unit(400), solver.solve(), grid_eigenvalues(20));

  EXPECT_THAT([&] { eigenpairs(k, {401}); }, fails_with("count asks for 401", "400 rows"));
  EXPECT_THAT([&] { eigenpairs(k, {.count = 0}); }, fails_with("count is 0"));
  EXPECT_THAT([&] { eigenpairs(k, unit(3)); }, fails_with("mass matrix is 3 x 3"));
  EXPECT_THAT([&] { eigenpairs(matrix(400, grid_operator<double>(20, 1))); },
              fails_with("the matrix is not symmetric"));
  EXPECT_THAT([&] { eigenpairs(k, matrix(400, grid_operator<double>(20, 1))); },
              fails_with("mass matrix is not symmetric"));
  EXPECT_THAT([&] { eigenpairs(k, diagonal(400, [](Index i) { return i == 7 ? not_a_number : 1; })); },
              fails_with("row 7", "NaN"));
  EXPECT_THAT([&] { eigenpairs(k, diagonal(400, [](Index i) { return i == 7 ? -1 : 1; })); },
              fails_with("indefinite"));
  Triplets<double> rough = unit(400).to_triplets();
  rough.insert(rough.end(), {{7, 8, 1.1}, {8, 7, 1.1}});
  EXPECT_THAT([&] { eigenpairs(k, matrix(400, rough)); }, fails_with("indefinite"));
  EXPECT_THAT([&] { eigenpairs(matrix_free(k), {.near = 1}); }, fails_with("near needs the entries"));
}

}  // namespace
}  // namespace lafem::test
