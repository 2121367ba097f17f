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
  }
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
