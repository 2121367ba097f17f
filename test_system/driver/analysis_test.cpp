// What analyze() finds in matrices whose making is known.
#include "support/exported.hpp"

namespace lafem::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Analyses : public SolverFixture {
 protected:
  MatrixFacts facts(Index n, const Triplets<double>& entries) const {
    return analyze(matrix(n, entries)).facts;
  }
};

TEST_F(Analyses, ConstraintRowsNeitherHideSymmetryNorFeignIt) {
  for (const BoundaryForm& form : boundary_forms) {
    SCOPED_TRACE(form.name);
    const MatrixFacts still = facts(400, with_boundary(free_grid(20), 20, form));
    EXPECT_EQ(still.identity_rows, form.is_penalty ? 0 : 40);
    EXPECT_EQ(still.penalty_rows, form.is_penalty ? 40 : 0);
    EXPECT_TRUE(still.symmetric && still.one_sign && still.diffusive);
    EXPECT_LT(still.row_spread, 16);
    EXPECT_FALSE(still.is_known_singular());
    EXPECT_FALSE(facts(400, with_boundary(grid_operator<double>(20, 0.5), 20, form)).symmetric);
  }
}

TEST_F(Analyses, SymmetryIsJudgedAfterScaling) {
  Triplets<double> small = grid_operator<double>(10, 0.5);
  for (auto& entry : small) entry.value *= 1e-20;
  EXPECT_FALSE(facts(200, side_by_side(grid_operator<double>(10), 100, small)).symmetric);

  Triplets<Z> damped = chain<Z>(50);
  for (Index i = 0; i < 50; ++i) damped.push_back({i, i, Z(0, 0.1)});
  const MatrixFacts symmetric = analyze(SparseMatrixCSR<Z>::from_triplets(context, 50, 50, damped)).facts;
  EXPECT_TRUE(symmetric.is_complex && symmetric.symmetric && !symmetric.hermitian);
  const MatrixFacts hermitian =
      analyze(SparseMatrixCSR<Z>::from_triplets(context, 100, 100, grid_operator<Z>(10))).facts;
  EXPECT_TRUE(hermitian.hermitian && !hermitian.symmetric);
}

TEST_F(Analyses, ConvectionRisesWithTheFlow) {
  EXPECT_EQ(facts(900, grid_operator<double>(30)).convection, 0);
  EXPECT_THAT(facts(900, grid_operator<double>(30, 0.1)).convection,
              testing::AllOf(testing::Gt(0.01), testing::Lt(0.1)));
  EXPECT_GT(facts(900, grid_operator<double>(30, 100)).convection, 0.9);
}

TEST_F(Analyses, NodesAreFoundInEitherOrderAndWithUnknownsRemoved) {
  const auto solid = make_problem(context, "elasticity:8");
  const Index n = solid.rows();
  const Triplets<double> entries = solid.to_triplets();
  const auto nodes = [&](Index rows, const auto& place) {
    const MatrixFacts found = facts(rows, renumbered(entries, place));
    return std::pair(found.block_size, found.node_order);
  };
  EXPECT_EQ(nodes(n, std::identity{}), std::pair(3, NodeOrder::by_node));
  EXPECT_EQ(nodes(n, [&](Index i) { return i % 3 * (n / 3) + i / 3; }),
            std::pair(3, NodeOrder::by_component));
  EXPECT_EQ(
      nodes(n - 2, [](Index i) { return i == 4 || i == 300 ? -1 : i - (i > 4 ? 1 : 0) - (i > 300 ? 1 : 0); }),
      std::pair(3, NodeOrder::irregular));
  EXPECT_THAT(analyze(solid).hints, Contains(HasSubstr("coordinates")));
  EXPECT_THAT(analyze(solid, with_problem_structure("elasticity:8")).hints, ElementsAre());
  for (const char* name : {"laplace7:9", "q1:9", "tets:9"})
    EXPECT_EQ(analyze(make_problem(context, name)).facts.block_size, 1) << name;
}

TEST_F(Analyses, TheFieldsOfASaddlePointAreCounted) {
  for (const double stabilisation : {0.0, -1e-3}) {
    Triplets<double> entries = grid_operator<double>(10);
    for (Index k = 0; k < 30; ++k)
      entries.insert(entries.end(),
                     {{100 + k, 3 * k, 1}, {3 * k, 100 + k, 1}, {100 + k, 100 + k, stabilisation}});
    const MatrixFacts found = facts(130, entries);
    EXPECT_TRUE(found.symmetric && !found.one_sign);
    EXPECT_THAT(found.field_rows, ElementsAre(100, 30));
  }
}

TEST_F(Analyses, PartsThatNothingHoldsAreFound) {
  const MatrixFacts found = facts(
      300, side_by_side(side_by_side(grid_operator<double>(10), 100, free_grid(10)), 200, free_grid(10)));
  EXPECT_EQ(found.floating_parts, 2);
  EXPECT_EQ(found.floating_row, 100);
  EXPECT_EQ(facts(200, free_truss(10, 10)).floating_parts, 1);

  Triplets<double> weakly_held = free_grid(10);
  weakly_held.push_back({57, 57, 1e-9});
  EXPECT_EQ(facts(100, weakly_held).floating_parts, 0);
}

TEST_F(Analyses, LongRowsAreCounted) {
  const MatrixFacts found = facts(10001, with_hub(grid_operator<double>(100), 10000, 2));
  EXPECT_EQ(found.long_rows, 1);
  EXPECT_EQ(found.longest_row, 5001);
}

TEST_F(Analyses, NameWhatASolverStartsWith) {
  for (const auto& a : {make_problem(context, "rough:12"), make_problem(context, "elasticity:5"),
                        matrix(900, grid_operator<double>(30, 100))}) {
    const Analysis analysis = analyze(a);
    if (analysis.preconditioner == Preconditioner::direct && !has_direct_solver()) continue;
    const SolveResult result = expect_solved(a, {});
    EXPECT_EQ(analysis.method, result.method);
    EXPECT_EQ(analysis.preconditioner, result.preconditioner);
    EXPECT_NE(analysis.reason, "");
  }
  EXPECT_THAT([&] { analyze(make(2, 3, {})); }, fails_with<ArgumentError>("square"));
}

}  // namespace
}  // namespace lafem::test
