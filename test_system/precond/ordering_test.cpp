// The direct solver's ordering and its choice of precision.
#include "support/dense_oracle.hpp"
#include "support/threads.hpp"

#include <lafem/util/random.hpp>

namespace lafem::test {
namespace {

class Dissection : public SolverFixture {
 protected:
  void SetUp() override {
    if (!has_direct_solver()) GTEST_SKIP() << "lafem was built without a direct solver";
    SolverFixture::SetUp();
  }

  static DirectCost cost_of(const Matrix& a, Ordering ordering = Ordering::nested_dissection) {
    return precond::direct_analysis(a, {.direct = {ordering}}).cost();
  }

  /// A matrix with these couplings and a diagonal that is twice the rest of its row, so that its scaled
  /// condition number is 3. A permutation that left out an unknown, or named one twice, could not solve it.
  void expect_solves(Index n, const std::vector<std::pair<Index, Index>>& couplings) const {
    Triplets<double> entries;
    for (Index row = 0; row < n; ++row) entries.push_back({row, row, 1});
    for (const auto& [row, column] : couplings)
      entries.insert(entries.end(), {{row, column, -1}, {row, row, 2}});
    const auto exact = random_entries<double>(n, 5);
    Vector x(context, n);
    const Vector b(context, rounded_product(n, entries, exact));
    EXPECT_TRUE(solve(matrix(n, entries), x, b,
                      {.preconditioner = Preconditioner::direct, .direct = {Ordering::nested_dissection}})
                    .converged());
    EXPECT_LE(relative_error(x.to_vector(), exact), 3 * 3 * double_roundoff);
  }
};

/// George (1973): on a mesh of k x k squares, nested dissection takes 31/4 k^2 log2 k entries and 829/84 k^3
/// multiplications, besides terms of lower order. A band would take k^3 and k^4 / 2.
TEST_F(Dissection, StaysWithinGeorgesBounds) {
  constexpr Index k = 256;
  const DirectCost cost = cost_of(matrix(k * k, grid_operator<double>(k)));
  EXPECT_EQ(cost.ordering, Ordering::nested_dissection);
  EXPECT_LE(double(cost.factor_entries), 31.0 / 4 * k * k * std::log2(k));
  EXPECT_LE(cost.flops, 2 * 829.0 / 84 * k * k * k);
}

TEST_F(Dissection, BeatsMinimumDegreeInThreeDimensions) {
  for (const char* problem : {"tets:28", "elasticity:16"}) {
    const Matrix a = make_problem(context, problem);
    EXPECT_LT(cost_of(a, Ordering::automatic).flops, 0.8 * cost_of(a, Ordering::minimum_degree).flops)
        << problem;
  }
}

TEST_F(Dissection, DoesNotDependOnTheThreads) {
  const Matrix a = make_problem(context, "tets:24");
  const auto flops_with = [&](int count) {
    const Threads threads(count);
    return cost_of(a).flops;
  };
  EXPECT_EQ(flops_with(1), flops_with(3));
}

TEST_F(Dissection, LeavesADenseRowToTheEnd) {
  constexpr Index n = 10000;
  Triplets<double> entries = grid_operator<double>(100);
  const Index without = cost_of(matrix(n, entries)).factor_entries;
  for (Index i = 0; i < n; ++i) entries.insert(entries.end(), {{0, i, 1e-6}, {i, 0, 1e-6}});
  EXPECT_LE(cost_of(matrix(n, entries)).factor_entries, 1.2 * double(without + n));
}

TEST_F(Dissection, TakesGraphsWithoutGoodSeparators) {
  constexpr Index n = 2000;
  using Neighbour = Index (*)(Index row, Index k);
  const std::pair<Index, Neighbour> kinds[] = {
      {0, nullptr},                                                   // a diagonal
      {1, [](Index row, Index) { return row / 300 * 300; }},          // stars
      {1, [](Index, Index) { return Index{7}; }},                     // a dense column
      {1, [](Index row, Index) { return (row + 1) % n; }},            // a cycle, one way
      {250, [](Index row, Index k) { return row / 250 * 250 + k; }},  // cliques
      {3, [](Index row, Index k) { return Index(detail::random_bits(3 * row + k) % n); }}};  // an expander
  for (const auto& [count, neighbour] : kinds) {
    std::vector<std::pair<Index, Index>> couplings(n * count);
    for (Index k = 0; k < n * count; ++k) couplings[k] = {k / count, neighbour(k / count, k % count)};
    expect_solves(n, couplings);
  }
}

/// Two unknowns at each node, which the stiffness sees only by their sum. A mass holds their difference.
TEST_F(Dissection, FactorsInFloatUnlessASmallPatchIsNearlySingular) {
  const Matrix scalar = make_problem(context, "q1:26");
  for (const auto& [mass, precision] : {std::pair{1.0, Precision::single}, {1e-6, Precision::full}}) {
    Triplets<double> entries;
    for (const auto& [row, column, value] : scalar.to_triplets()) {
      for (Index k = 0; k < 4; ++k) entries.push_back({2 * row + k / 2, 2 * column + k % 2, value});
    }
    for (Index row = 0; row < 2 * scalar.rows(); ++row) entries.push_back({row, row, mass});
    const Matrix a = matrix(2 * scalar.rows(), entries);
    Vector x(context, a.rows());
    const SolveResult result = solve(a, x, a.row_sums(), {.preconditioner = Preconditioner::direct});
    EXPECT_EQ(std::pair(result.status, result.precision), std::pair(SolveStatus::converged, precision));
    EXPECT_THAT(result.notes, without_fallback());
  }
}

}  // namespace
}  // namespace lafem::test
