// With no smoothing, a cycle on two levels is M = P (P^T A P)^-1 P^T, so M A projects onto the range of P.
#include "support/elements.hpp"

namespace lafem::test {
namespace {

class NodeAggregation : public SolverFixture {
 protected:
  precond::Part<double> coarse_correction(const Matrix& a, SolveOptions options) const {
    options.multigrid.coarse_rows = a.rows() - 1;
    const auto nothing = [&](const LinearOperator<double>& level, int /*level*/) {
      return 0.0 * identity_operator<double>(context, level.rows());
    };
    auto cycle = precond::multigrid(a, options, {.smoother = nothing});
    EXPECT_EQ(cycle.levels().size(), 2);
    return cycle;
  }

  /// |M A x - x| / |x|
  static double lost_share(const LinearOperator<double>& projection, const Vector& x) {
    Vector y = x.clone();
    projection.apply(y, x, 1.0, -1.0);
    return y.norm2() / x.norm2();
  }
};

TEST_F(NodeAggregation, TheCoarseMatrixIsTheGalerkinProductAlsoAfterARefresh) {
  for (Lattice solid : {Lattice({7, 6, 5}), Lattice({15, 11})}) {
    const auto modes = rigid_body_modes(solid.coordinates, solid.dimensions);
    // The last number of modes has no kernels for blocks.
    for (const int count : {solid.dimensions, int(modes.size()), solid.dimensions - 1}) {
      const Matrix first = matrix(solid.rows, solid.held_at(0).entries);
      auto m = coarse_correction(first,
                                 {.multigrid = {.near_null_space = {modes.begin(), modes.begin() + count}}});
      const auto expect_projection = [&](const Matrix& a) {
        Vector x(context, a.rows());
        (m * a).apply(x, random_rhs(a));
        const double condition = 1e4;
        EXPECT_LE(lost_share(m * a, x), double(a.rows()) * condition * double_roundoff) << count << " modes";
      };
      expect_projection(first);
      const Matrix second = matrix(solid.rows, solid.held_at(4).entries);
      m.refresh(second);
      expect_projection(second);
    }
  }
}

TEST_F(NodeAggregation, TheModesStayInTheRangeOfTheProlongationHoweverMuchIsFiltered) {
  // With this mass on a free body, the range comes within O(mass) of a mode whose energy norm is sqrt(mass).
  constexpr double mass = 1e-8;
  for (Lattice solid : {Lattice({7, 6, 5}), Lattice({15, 11})}) {
    for (Index i = 0; i < solid.rows; ++i) solid.entries.push_back({i, i, mass});
    const Matrix a = matrix(solid.rows, solid.entries);
    const auto modes = rigid_body_modes(solid.coordinates, solid.dimensions);
    for (const double strength : {0.0, 0.3, 0.75}) {
      const auto m = coarse_correction(a, {.multigrid = {.strength = strength, .near_null_space = modes}});
      for (const auto& mode : modes) EXPECT_LE(lost_share(m * a, Vector(context, mode)), std::sqrt(mass));
    }
  }
}

}  // namespace
}  // namespace lafem::test
