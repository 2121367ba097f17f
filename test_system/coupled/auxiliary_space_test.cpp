#include "support/coupled.hpp"

namespace lafem::test {
namespace {

using testing::HasSubstr;

class AuxiliarySpace : public SolverFixture {
 protected:
  SolveOptions options_for(const EdgeGrid& grid) const {
    return {.coordinates = grid.coordinates, .gradient = make(grid.rows, grid.vertices, grid.gradient)};
  }

  template <class T>
  SparseMatrixCSR<T> matrix_of(const EdgeGrid& grid, const Triplets<T>& entries) const {
    return SparseMatrixCSR<T>::from_triplets(context, grid.rows, grid.rows, entries);
  }

  /// With a right-hand side that fits, and an error that the least eigenvalue bounds.
  template <class T>
  Index iterations(const EdgeGrid& grid, const Triplets<T>& entries, double least_eigenvalue,
                   Method method) const {
    const DenseVector<T> exact(context, random_entries<T>(grid.rows, 3));
    const DenseVector<T> b(context, rounded_product(grid.rows, entries, exact.to_vector()));
    const SparseMatrixCSR<T> a = matrix_of(grid, entries);
    DenseVector<T> x(context, grid.rows);
    const SolveResult result = solve(a, x, b, options_for(grid));
    EXPECT_TRUE(result.converged()) << result.message;
    EXPECT_THAT(result.notes, testing::IsEmpty());
    EXPECT_EQ(result.preconditioner, Preconditioner::auxiliary_space);
    EXPECT_EQ(result.method, method);
    EXPECT_LE(exact_residual(a, x, b), 1.01e-8);
    x.axpy(exact, -1.0);
    EXPECT_LE(x.norm2() * least_eigenvalue, 1.01e-8 * b.norm2());
    return result.iterations;
  }
};

TEST_F(AuxiliarySpace, AnyMassTermAndMeshTakeFewIterations) {
  for (const EdgeGrid& grid : {EdgeGrid(10), EdgeGrid(24), EdgeGrid(100, 2)}) {
    for (const double mass : {1e-7, 1e-2, 100.0})
      EXPECT_LE(iterations(grid, grid.matrix(mass, mass), mass, Method::cg), 30) << grid.n << ", " << mass;
  }
}

TEST_F(AuxiliarySpace, CoefficientsMayJumpAndTheMassMayVanish) {
  const EdgeGrid grid(20);
  EXPECT_LE(iterations(grid, grid.matrix(1.0, 1e-6, 1e-3), 1e-6, Method::cg), 40);
  EXPECT_LE(iterations(grid, grid.matrix(0.1, 0.0), 0, Method::cg), 40);
  EXPECT_LE(iterations(grid, grid.matrix(0.0, 0.0), 0, Method::cg), 30);
}

TEST_F(AuxiliarySpace, EddyCurrentsGoByTheirSymmetry) {
  const EdgeGrid grid(16);
  for (const double sign : {1, -1}) {
    EXPECT_LE(iterations(grid, grid.matrix(Z(0, sign * 0.03), Z(0, sign * 1e-7), 0.01), 1e-7, Method::cocg),
              60);
    EXPECT_LE(iterations(grid, grid.matrix(Z(0, sign), Z(0)), 0, Method::cocg), 60);
  }
}

TEST_F(AuxiliarySpace, HeldEdgesMayStayAsIdentityRows) {
  const EdgeGrid grid(16);
  Triplets<double> entries = grid.matrix(1e-3, 1e-3);
  const auto is_held = [&](Index edge) {
    return grid.coordinates.values[3 * grid.gradient[2 * edge + 1].column] <= 3;
  };
  std::erase_if(entries, [&](const Triplet<double>& entry) { return is_held(entry.row); });
  for (Index edge = 0; edge < grid.rows; ++edge) {
    if (is_held(edge)) entries.push_back({edge, edge, 1});
  }
  EXPECT_LE(iterations(grid, entries, 0, Method::cg), 30);
}

TEST_F(AuxiliarySpace, ItIsASymmetricPartThatRefreshes) {
  const EdgeGrid grid(16);
  auto part = precond::auxiliary_space(matrix_of(grid, grid.matrix(4e-3, 2e-3)), options_for(grid));
  const std::vector<LevelSummary> levels = part.levels();
  const Matrix a = matrix_of(grid, grid.matrix(1e-3, 1e-3));
  part.refresh(a);
  EXPECT_EQ(part.levels().back().nonzeros, levels.back().nonzeros);
  EXPECT_LE(expect_solved(a, {.method = Method::cg, .user_preconditioner = part}).iterations, 35);

  const Vector u = random_rhs(a);
  const Vector v(context, random_entries<double>(a.rows(), 2));
  Vector mu(context, a.rows());
  Vector mv(context, a.rows());
  part.apply(mu, u);
  part.apply(mv, v);
  EXPECT_NEAR(mu.dot(v), mv.dot(u), 1e-5 * std::sqrt(mu.dot(u) * mv.dot(v)));  // a cycle in float
}

TEST_F(AuxiliarySpace, WithoutTheGradientTheSolveIsDirectAndSaysWhatToPass) {
  if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  const EdgeGrid grid(12);
  const SolveResult result = expect_solved(matrix_of(grid, grid.matrix(1e-6, 1e-6)), {});
  EXPECT_EQ(result.preconditioner, Preconditioner::direct);
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("the option gradient")));
}

TEST_F(AuxiliarySpace, WhatDoesNotFitIsNamed) {
  const EdgeGrid grid(3);
  const Matrix a = matrix_of(grid, grid.matrix(1.0, 1.0));
  const auto refusal = [&](const auto& change) {
    SolveOptions options = options_for(grid);
    change(options);
    return [&a, options] { Solver<double>(a, options); };
  };
  EXPECT_THAT(refusal([](SolveOptions& o) { o = {.preconditioner = Preconditioner::auxiliary_space}; }),
              fails_with("needs the option gradient"));
  EXPECT_THAT(refusal([](SolveOptions& o) { o.coordinates = {}; }),
              fails_with("needs the option coordinates"));
  EXPECT_THAT(refusal([](SolveOptions& o) { o.coordinates.values.pop_back(); }),
              fails_with("64 vertices", "191 numbers"));
  EXPECT_THAT(refusal([&](SolveOptions& o) { o.gradient = make(grid.rows, 64, grid.gradient).transposed(); }),
              fails_with("gradient is 64 x 36"));
  Triplets<double> wrong = grid.gradient;
  wrong[10].value = 1;
  EXPECT_THAT(refusal([&](SolveOptions& o) { o.gradient = make(grid.rows, 64, wrong); }),
              fails_with("gradient, row 5 ", "not that of an edge"));
}

using ComplexSymmetry = SolverFixture;

/// The imaginary shift bounds the least singular value.
TEST_F(ComplexSymmetry, CocgUsesItWithEachSymmetricPreconditioner) {
  Triplets<Z> entries;
  for (const auto& [row, column, value] : grid_operator<double>(40))
    entries.push_back({row, column, value + (row == column ? Z(-0.1, 0.2) : 0)});
  const auto a = SparseMatrixCSR<Z>::from_triplets(context, 1600, 1600, entries);
  const std::vector<Z> exact = random_entries<Z>(1600, 3);
  for (const Preconditioner kind : {Preconditioner::none, Preconditioner::jacobi, Preconditioner::ilu0}) {
    DenseVector<Z> x(context, 1600);
    const SolveResult result =
        solve(a, x, {context, rounded_product(1600, entries, exact)}, {.preconditioner = kind});
    EXPECT_EQ(result.method, Method::cocg);
    EXPECT_THAT(result.notes, without_fallback());
    EXPECT_LE(result.iterations, 150);
    EXPECT_LE(relative_error(x.to_vector(), exact), 1e-8 * 8 / 0.2);
  }
}

TEST_F(ComplexSymmetry, WhereMemoryIsShortTheFactorsAreInFloat) {
  if (!has_direct_solver()) GTEST_SKIP() << "there is no direct solver";
  Triplets<Z> entries;
  for (const auto& [row, column, value] : grid_operator<double>(150))
    entries.push_back({row, column, value + (row == column ? Z(-0.3, 0.01) : 0)});
  const auto a = SparseMatrixCSR<Z>::from_triplets(context, 22500, 22500, entries);
  const SolveResult roomy = expect_solved(a, {});
  EXPECT_EQ(roomy.preconditioner, Preconditioner::direct);
  EXPECT_EQ(roomy.precision, Precision::full);
  const auto needed = double(precond::direct_analysis(a).cost().bytes);
  const SolveResult cramped = expect_solved(a, {.direct = {.memory_limit = 0.9 * needed}});
  EXPECT_EQ(cramped.preconditioner, Preconditioner::direct);
  EXPECT_EQ(cramped.precision, Precision::single);
}

}  // namespace
}  // namespace lafem::test
