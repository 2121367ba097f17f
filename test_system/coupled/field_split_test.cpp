#include "support/coupled.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class FieldSplit : public SolverFixture {
 protected:
  const SolveOptions split{.preconditioner = Preconditioner::field_split};

  Index iterations(Index rows, const Triplets<double>& entries, const SolveOptions& options) const {
    const SolveResult result = expect_solved(matrix(rows, entries), options);
    EXPECT_EQ(result.preconditioner, Preconditioner::field_split);
    EXPECT_EQ(result.method, options.method == Method::automatic ? Method::gmres : options.method);
    return result.iterations;
  }
  Index iterations(const StaggeredFlow& flow) const { return iterations(flow.rows(), flow.entries(), split); }

  /// For a right-hand side that fits.
  SolveResult solve_consistent(Index rows, const Triplets<double>& entries,
                               const SolveOptions& options) const {
    Vector x(context, rows);
    return solve(matrix(rows, entries), x,
                 {context, rounded_product(rows, entries, random_entries<double>(rows, 3))}, options);
  }
};

TEST_F(FieldSplit, EachKindOfFlowTakesFewIterationsOnAnyMesh) {
  const std::pair<const char*, StaggeredFlow> kinds[] = {{"Stokes", {}},
                                                         {"a short time step", {.drag = 1e4}},
                                                         {"Darcy", {.viscosity = 0, .drag = 1}},
                                                         {"Biot", {.viscosity = 1e3, .leak = 1e-4}},
                                                         {"Oseen", {.viscosity = 0.02, .wind = 1}}};
  for (auto [name, flow] : kinds) {
    SCOPED_TRACE(name);
    flow.n = 40;
    const Index coarse = iterations(flow);
    EXPECT_LE(coarse, flow.wind > 0 ? 70 : 40);
    flow.n = 120;
    EXPECT_LE(iterations(flow), coarse * 3 / 2 + 2);
  }
}

TEST_F(FieldSplit, TheErrorIsThatOfADenseSolve) {
  const StaggeredFlow flow{.n = 12, .viscosity = 0.1, .wind = 1};
  const Matrix a = matrix(flow.rows(), flow.entries());
  const DenseMatrix<double> dense(host, a.rows(), a.rows(), dense_entries(a));
  const DenseMatrix<double> inverse = Lu<double>(dense).inverse();
  const Vector b = random_rhs(a);
  Vector x(context, a.rows());
  ASSERT_TRUE(
      solve(a, x, b, {.tolerance = 1e-11, .preconditioner = Preconditioner::field_split}).converged());
  Vector error = x.clone(host);
  inverse.apply(error, b.clone(host), -1, 1);
  EXPECT_LE(error.norm2(), 2e-11 * inverse.norm_frobenius() * b.norm2());
}

TEST_F(FieldSplit, TheFieldsAreFoundInAnyOrderAndWithAnySigns) {
  const StaggeredFlow flow{48};
  const Index usual = iterations(flow);
  const std::vector<Index> order = shuffled_numbers(flow.rows());
  EXPECT_LE(iterations(flow.rows(), renumbered(flow.entries(), [&](Index i) { return order[i]; }), split),
            usual + 6);

  for (const auto& [of_faces, of_cells] : {std::pair(-1.0, -1.0), {1e9, 1e9}, {1, -1}, {-1, 1e-3}}) {
    Triplets<double> entries = flow.entries();
    for (Triplet<double>& entry : entries) entry.value *= entry.row < flow.faces() ? of_faces : of_cells;
    SolveOptions options = split;
    if (of_faces * of_cells < 0)
      options.fields = flow.fields();  // the porous wall's rows have the faces' sign
    EXPECT_LE(iterations(flow.rows(), entries, options), usual + 12) << of_faces << ", " << of_cells;
  }
}

TEST_F(FieldSplit, GivenFieldsChooseItAndMayBeSeveral) {
  const StaggeredFlow flow{.n = 40, .is_open = false};
  std::vector<int> fields(flow.rows(), 0);  // the pressure's number is the lowest, against the rule
  std::fill_n(fields.begin(), flow.faces(), 7);
  std::fill_n(fields.begin(), flow.faces() / 2, 3);
  const SolveResult result = solve_consistent(flow.rows(), flow.entries(), {.fields = fields});
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.preconditioner, Preconditioner::field_split);
  EXPECT_LE(result.iterations, 40);
  EXPECT_EQ(result.levels[0].rows, flow.faces() / 2);
}

TEST_F(FieldSplit, FieldsThatAreNoSaddlePointGetBlockGaussSeidel) {
  Triplets<double> entries =
      side_by_side(grid_operator<double>(40, 0, 0.1), 1600, grid_operator<double>(40, 0, 0.1));
  std::vector<int> fields(3200);
  for (Index i = 0; i < 1600; ++i) {
    entries.insert(entries.end(), {{i, 1600 + i, -0.05}, {1600 + i, i, -0.05}});
    fields[1600 + i] = 1;
  }
  EXPECT_LE(iterations(3200, entries, {.fields = fields}), 25);
}

TEST_F(FieldSplit, MinresGetsTheDefiniteForm) {
  for (const StaggeredFlow& flow : {StaggeredFlow{48}, {.n = 48, .viscosity = 0, .drag = 1}})
    EXPECT_LE(iterations(flow.rows(), flow.entries(),
                         {.method = Method::minres, .preconditioner = Preconditioner::field_split}),
              90);
}

TEST_F(FieldSplit, ASchurMatrixMayHaveEitherSignAndAnySize) {
  const StaggeredFlow flow{.n = 40, .viscosity = 1e3, .is_open = false};
  const auto with = [&](const Triplets<double>& schur) {
    const SolveResult result = solve_consistent(
        flow.rows(), flow.entries(),
        {.preconditioner = Preconditioner::field_split, .schur_matrix = matrix(1600, schur)});
    EXPECT_TRUE(result.converged());
    return result.iterations;
  };
  const auto with_mass = [&](double size) {
    Triplets<double> mass;
    for (Index cell = 0; cell < 1600; ++cell) mass.push_back({cell, cell, size});
    return with(mass);
  };
  const Index first = with_mass(1);
  EXPECT_LE(first, 45);
  EXPECT_NEAR(with_mass(-1e-6), first, 1);
  EXPECT_GT(with(grid_operator<double>(40)), 2 * first);
}

TEST_F(FieldSplit, AnEnclosedFlowsPressureIsFreeUpToAConstant) {
  const StaggeredFlow flow{.n = 48, .is_open = false};
  const SolveResult result = solve_consistent(flow.rows(), flow.entries(), split);
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 40);
  EXPECT_THAT(result.notes, testing::ElementsAre(HasSubstr("a constant can be added")));

  Vector x(context, flow.rows());
  const SolveResult unbalanced =
      solve(matrix(flow.rows(), flow.entries()), x, constant(flow.rows(), 1), split);
  EXPECT_EQ(unbalanced.status, SolveStatus::singular) << unbalanced.message;
}

TEST_F(FieldSplit, OrIsFixedInOneOfThreeWays) {
  const StaggeredFlow flow{.n = 48, .is_open = false};
  const Index n = flow.rows();
  Triplets<double> pinned = flow.entries();
  std::erase_if(pinned, [&](const Triplet<double>& entry) { return entry.row == n - 1; });
  pinned.push_back({n - 1, n - 1, 1});
  EXPECT_LE(iterations(n, pinned, split), 50);
  EXPECT_LE(iterations(n, pinned, {.fields = flow.fields()}), 50);

  Triplets<double> with_mean = flow.entries();
  std::vector<double> is_pressure(n);
  for (Index cell = flow.faces(); cell < n; ++cell) {
    with_mean.insert(with_mean.end(), {{n, cell, 1e-3}, {cell, n, 1e-3}});
    is_pressure[cell] = 1;
  }
  EXPECT_LE(iterations(n + 1, with_mean, split), 50);

  SolveOptions filtered = split;
  filtered.filter = MeanFilter(Vector(context, is_pressure), Vector(context, is_pressure), 0);
  const SolveResult result = solve_consistent(n, flow.entries(), filtered);
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 40);
  EXPECT_THAT(result.notes, testing::IsEmpty());
}

TEST_F(FieldSplit, ARefreshKeepsTheLevelsAndTheThreadsKeepTheBits) {
  const StaggeredFlow first{.n = 100, .viscosity = 0.1, .wind = 0.5};
  const StaggeredFlow second{.n = 100, .viscosity = 0.1, .wind = 1};
  const auto solution = [&](int count) {
    const Threads threads(count);
    const Matrix a = matrix(second.rows(), second.entries());
    Solver<double> solver(matrix(first.rows(), first.entries()), split);
    Vector x(context, a.rows());
    const SolveResult before = solver.solve(x, random_rhs(a));
    solver.refresh(a);
    const SolveResult after = solver.solve(x, random_rhs(a));
    EXPECT_LE(exact_residual(a, x, random_rhs(a)), 1.01e-8);
    EXPECT_THAT(after.notes, without_fallback());
    EXPECT_EQ(after.levels.back().nonzeros, before.levels.back().nonzeros);
    EXPECT_NE(after.levels.front().precision, Precision::full);
    return x.to_vector();
  };
  EXPECT_EQ(solution(1), solution(3));
}

TEST_F(FieldSplit, ItIsAPartAndTakesComplexSystems) {
  const StaggeredFlow flow{40};
  const Matrix a = matrix(flow.rows(), flow.entries());
  EXPECT_LE(
      expect_solved(a, {.method = Method::gmres, .user_preconditioner = precond::field_split(a)}).iterations,
      40);
  const auto definite = precond::field_split(a, {.method = Method::minres});
  EXPECT_LE(expect_solved(a, {.method = Method::minres, .user_preconditioner = definite}).iterations, 90);

  Triplets<Z> entries;
  for (const auto& [row, column, value] : flow.entries())
    entries.push_back({row, column, {value, row == column && row < flow.faces() ? 0.01 : 0}});
  EXPECT_LE(expect_solved(SparseMatrixCSR<Z>::from_triplets(context, a.rows(), a.rows(), entries), split)
                .iterations,
            70);
}

TEST_F(FieldSplit, WhatDoesNotFitIsNamed) {
  const StaggeredFlow flow{4};
  const Matrix a = matrix(flow.rows(), flow.entries());
  const auto refusal = [&](const SolveOptions& options) {
    return [&a, options] { Solver<double>(a, options); };
  };
  EXPECT_THAT(refusal({.fields = {0, 1}}), fails_with("fields has 2 numbers", "40 rows"));
  EXPECT_THAT(refusal({.fields = std::vector<int>(40, -1)}), fails_with("fields has -1 for row 0"));
  EXPECT_THAT(refusal({.fields = std::vector<int>(40, 1)}), fails_with("fields has 1 for all rows"));
  EXPECT_THAT(refusal({.schur_matrix = a}), fails_with("schur_matrix is 40 x 40", "last field has 16 rows"));
  EXPECT_THAT(refusal({.schur_matrix = a.convert<Z>()}), fails_with("schur_matrix is complex"));

  const SolveResult result = solve_consistent(25, grid_operator<double>(5), split);
  EXPECT_FALSE(result.solved());
  EXPECT_THAT(result.message, HasSubstr("only one field"));
  EXPECT_THAT(expect_solved(a, {.preconditioner = Preconditioner::ilu, .fields = flow.fields()}).notes,
              Contains(HasSubstr("the fields")));
}

}  // namespace
}  // namespace lafem::test
