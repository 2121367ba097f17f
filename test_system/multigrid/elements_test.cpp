// Multigrid on solids, high orders and discontinuous elements.
#include "support/elements.hpp"

namespace lafem::test {
namespace {

class Elements : public SolverFixture {
 protected:
  /// The iterations of CG with multigrid.
  Index iterations(Index rows, const Triplets<double>& entries, SolveOptions options = {}) const {
    options.preconditioner = Preconditioner::multigrid;
    const SolveResult result = expect_solved(matrix(rows, entries), options);
    EXPECT_EQ(result.method, Method::cg);
    EXPECT_GE(result.levels.size(), 2);
    return result.iterations;
  }

  static SolveOptions with_modes(const Lattice& solid) {
    return {.multigrid = {.near_null_space = rigid_body_modes(solid.coordinates, solid.dimensions)}};
  }

  static SolveOptions with_coordinates(const Lattice& solid) {
    return {.coordinates = {solid.coordinates, solid.dimensions}};
  }

  static SolveOptions with_translations(const Lattice& solid) {
    SolveOptions options = with_modes(solid);
    options.multigrid.near_null_space.resize(solid.dimensions);
    return options;
  }
};

TEST_F(Elements, TheOrderOfASolidsUnknownsHardlyMatters) {
  for (Lattice solid : {Lattice({24, 6, 6}), Lattice({70, 20})}) {
    solid.held_at(0);
    SolveOptions options = with_modes(solid);
    const Index by_node = iterations(solid.rows, solid.entries, options);
    EXPECT_LE(by_node, 30);
    for (std::vector<double>& mode : options.multigrid.near_null_space) {
      for (Index i = 0; const double entry : std::vector(mode)) mode[solid.by_component(i++)] = entry;
    }
    const auto moved = renumbered(solid.entries, [&](Index i) { return solid.by_component(i); });
    EXPECT_NEAR(iterations(solid.rows, moved, options), by_node, 2);
    EXPECT_NEAR(iterations(solid.rows, moved, with_coordinates(solid)), by_node, 2);
    EXPECT_EQ(iterations(solid.rows, solid.entries, with_coordinates(solid)), by_node);
  }
}

TEST_F(Elements, ACantileversRotationsAreFoundFromItsMatrix) {
  for (Lattice solid : {Lattice({48, 6, 6}), Lattice({160, 12})}) {
    solid.held_at(0);
    const Index allowed = iterations(solid.rows, solid.entries, with_coordinates(solid)) * 3 / 2;
    EXPECT_GT(iterations(solid.rows, solid.entries, with_translations(solid)), allowed);
    EXPECT_LE(iterations(solid.rows, solid.entries), allowed);
    EXPECT_LE(
        iterations(solid.rows, renumbered(solid.entries, [&](Index i) { return solid.by_component(i); })),
        allowed);
  }
}

TEST_F(Elements, SoAreThoseOfABodyThatIsHeldAtBothEnds) {
  for (Lattice solid : {Lattice({49, 6, 6}), Lattice({161, 12})}) {
    solid.held_at(0).held_at(solid.coordinates[solid.rows - solid.dimensions]);
    const Index found = iterations(solid.rows, solid.entries);
    EXPECT_LE(found, iterations(solid.rows, solid.entries, with_coordinates(solid)) * 5 / 2);
    EXPECT_LT(found, iterations(solid.rows, solid.entries, with_translations(solid)));
  }
}

TEST_F(Elements, StiffInclusionsDoNotHideTheRotations) {
  for (const double contrast : {1e3, 1e5}) {
    const auto is_inside = [](Index place) { return place % 6 >= 2; };
    const Brick solid{.cells = {20, 14, 14}, .stiffness = [&](const Brick::Place& cell) {
                        return std::ranges::all_of(cell, is_inside) ? contrast : 1;
                      }};
    const Triplets<double> entries = solid.matrix(3);
    const Index given = iterations(3 * solid.nodes(), entries, {.coordinates = solid.coordinates()});
    EXPECT_LE(iterations(3 * solid.nodes(), entries), given * 3 / 2) << contrast;
  }
}

TEST_F(Elements, StretchedCellsBesideFreeBoundariesCostLittle) {
  const Brick even{{12, 12, 12}};
  const Brick stretched{{6, 6, 96}, {16, 16, 1}};
  const auto of_diffusion = [&](const Brick& box) { return iterations(box.nodes(), box.matrix(1)); };
  const auto of_solid = [&](const Brick& box) {
    return iterations(3 * box.nodes(), box.matrix(3), {.coordinates = box.coordinates()});
  };
  EXPECT_LE(of_diffusion(stretched), of_diffusion(even) * 5 / 2);
  EXPECT_LE(of_solid(stretched), of_solid(even) * 5 / 2);
}

TEST_F(Elements, CoordinatesThatDoNotFitAreRefused) {
  const Matrix a = make_problem(context, "elasticity:2");
  const auto expect_refused = [&](std::size_t count, double value, int dimensions, const char* words) {
    const SolveOptions options{.coordinates = {std::vector(count, value), dimensions}};
    EXPECT_THAT([&] { Solver<double>(a, options); },
                testing::ThrowsMessage<ArgumentError>(testing::HasSubstr(words)));
  };
  expect_refused(21, 0, 3, "24 rows, but there are 21 coordinates");
  expect_refused(24, 0, 4, "must be 2 or 3");
  expect_refused(24, 0, 0, "must be 2 or 3");
  expect_refused(24, NAN, 3, "node 0 hold NaN");
}

TEST_F(Elements, ABcsrMatrixIsNeverExpanded) {
  Lattice solid({24, 8, 8});
  std::erase_if(solid.entries, [](const Triplet<double>& entry) { return entry.row < 192; });
  for (Index i = 0; i < 192; ++i) solid.entries.push_back({i, i, 1});
  const Matrix a = matrix(solid.rows, solid.entries);
  const SparseMatrixBCSR<double> blocked(a, 3);
  const SolveOptions options{.preconditioner = Preconditioner::multigrid,
                             .multigrid = {.coarse_solver = Preconditioner::jacobi},
                             .coordinates = {solid.coordinates, 3}};
  EXPECT_EQ(expect_solved(a, options, &blocked).iterations, expect_solved(a, options).iterations);

  Vector x(context, solid.rows);
  Vector b(context, solid.rows);
  b.fill_random(1);
  context.start_profile();
  EXPECT_TRUE(solve(blocked, x, b, options).converged());
  const std::string operations = context.stop_profile().table();
  EXPECT_THAT(operations, testing::HasSubstr("bcsr_product"));
  EXPECT_THAT(operations, testing::Not(testing::HasSubstr("expand_rows")));
}

TEST_F(Elements, AHierarchicalBasisTakesFewIterationsOnAnyMesh) {
  const auto on_mesh = [&](Index cells) {
    const LineElements line = hierarchical_cubics(cells);
    return iterations(line.rows * line.rows,
                      line.squared([&](Index i, Index j) { return i * line.rows + j; }), {.block_size = 1});
  };
  const Index coarse = on_mesh(12);
  EXPECT_LE(on_mesh(48), std::min<Index>(coarse * 3 / 2, 40));
}

TEST_F(Elements, DiscontinuousElementsTakeFewIterationsOnAnyMesh) {
  const auto on_mesh = [&](Index cells) {
    const auto place = [&](Index i, Index j) { return 4 * (i / 2 * cells + j / 2) + 2 * (i % 2) + j % 2; };
    return iterations(4 * cells * cells, discontinuous_linears(cells).squared(place));
  };
  const Index coarse = on_mesh(20);
  EXPECT_LE(on_mesh(80), std::min<Index>(coarse * 3 / 2, 60));
}

}  // namespace
}  // namespace lafem::test
