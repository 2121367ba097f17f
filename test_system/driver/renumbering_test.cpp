// A Solver takes the unknowns in an order of its own, and users see theirs.
#include "support/elements.hpp"

namespace lafem::test {
namespace {

class Renumbering : public SolverFixture {
 protected:
  static constexpr Index side = 370;
  static constexpr Index rows = side * side;

  static Triplets<double> scrambled_grid(double shift = 0) {
    return renumbered(grid_operator<double>(side, 0, shift),
                      [places = shuffled_numbers(rows)](Index i) { return places[i]; });
  }

  template <class Work>
  bool runs(const char* operation, const Work& work) const {
    context.start_profile();
    work();
    return context.stop_profile().table().find(operation) != std::string::npos;
  }
};

TEST_F(Renumbering, AScatteredMatrixIsSolvedLikeTheOrderedOne) {
  const Matrix ordered = matrix(rows, grid_operator<double>(side));
  Index usual = 0;
  EXPECT_FALSE(runs("permute_rows", [&] { usual = expect_solved(ordered, {}).iterations; }));
  const Matrix a = matrix(rows, scrambled_grid());
  EXPECT_TRUE(runs("permute_rows", [&] { EXPECT_NEAR(expect_solved(a, {}).iterations, usual, 3); }));
}

TEST_F(Renumbering, ARefreshKeepsTheOrderUnlessThePatternChanges) {
  Solver<double> solver(matrix(rows, scrambled_grid()));
  const auto expect_solves = [&](const Matrix& a) {
    MultiVector<double> x(context, rows, 2);
    MultiVector<double> b(context, rows, 2);
    for (int j = 0; j < 2; ++j) b.vector(j).fill_random(j + 1);
    for (const SolveResult& result : solver.solve(x, b)) EXPECT_TRUE(result.converged());
    for (int j = 0; j < 2; ++j) EXPECT_LE(exact_residual(a, x.vector(j), b.vector(j)), 1.01e-8);
    EXPECT_EQ(solver.solve(x, b)[1].iterations, 0);
  };
  const Matrix shifted = matrix(rows, scrambled_grid(0.01));
  EXPECT_FALSE(runs("cluster_rows", [&] { solver.refresh(shifted); }));
  expect_solves(shifted);
  const Matrix ordered = matrix(rows, grid_operator<double>(side));
  EXPECT_FALSE(runs("permute_rows", [&] { solver.refresh(ordered); }));
  expect_solves(ordered);
}

TEST_F(Renumbering, FaultsAreInTheUsersRows) {
  Triplets<double> entries = scrambled_grid();
  Vector x(context, rows);
  Vector b = constant(rows, 1);
  b.set(4711, NAN);
  EXPECT_EQ(solve(matrix(rows, entries), x, b).row, 4711);
  entries.push_back({815, 815, INFINITY});
  EXPECT_EQ(solve(matrix(rows, entries), x, constant(rows, 1)).row, 815);
  EXPECT_EQ(x.norm2(), 0);
}

TEST_F(Renumbering, ASolidKeepsItsNodesWithTheirCoordinatesAndModes) {
  Lattice solid({1100, 60});
  solid.held_at(0);
  const SolveOptions plain{.tolerance = 1e-5, .preconditioner = Preconditioner::multigrid};
  SolveOptions options = plain;
  options.coordinates = {solid.coordinates, 2};
  const Index usual = expect_solved(matrix(solid.rows, solid.entries), options).iterations;

  const auto by_node = [places = shuffled_numbers(solid.rows / 2)](Index i) {
    return 2 * places[i / 2] + i % 2;
  };
  for (Index i = 0; i < solid.rows; ++i) options.coordinates.values[by_node(i)] = solid.coordinates[i];
  SolveOptions with_modes = plain;
  with_modes.multigrid.near_null_space = rigid_body_modes(options.coordinates.values, 2);
  const Matrix shuffled = matrix(solid.rows, renumbered(solid.entries, by_node));
  const SparseMatrixBCSR<double> blocked(shuffled, 2);
  const Matrix by_component =
      matrix(solid.rows, renumbered(solid.entries, [&](Index i) { return solid.by_component(by_node(i)); }));
  const auto expect_usual = [&](const Matrix& a, const SolveOptions& given,
                                const LinearOperator<double>* same) {
    EXPECT_TRUE(
        runs("cluster_rows", [&] { EXPECT_LE(expect_solved(a, given, same).iterations, usual * 5 / 4); }));
  };
  expect_usual(shuffled, with_modes, nullptr);
  expect_usual(shuffled, options, &blocked);
  expect_usual(by_component, options, nullptr);
  EXPECT_EQ(analyze(by_component).facts.node_order, NodeOrder::by_component);
}

}  // namespace
}  // namespace lafem::test
