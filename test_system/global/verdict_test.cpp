#include "global/ranks_fixture.hpp"
#include "support/exported.hpp"

namespace lafem::test {
namespace {

using GlobalVerdicts = OnRanks;

TEST_F(GlobalVerdicts, BoundaryRowsAreFoundAndXIsRight) {
  const Partition rows = uneven(900);
  const std::vector<double> exact = random_entries<double>(900, 3);
  for (const BoundaryForm& form : boundary_forms) {
    SCOPED_TRACE(form.name);
    const Triplets<double> entries = with_boundary(free_grid(30), 30, form);
    const auto a = spread(rows, rows, entries);
    const MatrixFacts facts = analyze(a).facts;
    EXPECT_EQ(facts.identity_rows + facts.penalty_rows, 60);
    DenseVector<double> x(context, rows.size());
    const SolveResult result = solve(a, x, share(rows, rounded_product(900, entries, exact)));
    EXPECT_TRUE(result.solved()) << result.message;
    EXPECT_EQ(result.method, Method::cg);
    EXPECT_LE(relative_error(whole(rows, x), exact), 1e-8 * condition_of_grid(30));
  }
}

TEST_F(GlobalVerdicts, AFloatingPartIsFoundAcrossTheRanks) {
  const Partition rows = uneven(1000);
  const auto a = spread(rows, rows, side_by_side(grid_operator<double>(10), 100, free_grid(30)));
  EXPECT_EQ(analyze(a).facts.floating_parts, 1);
  DenseVector<double> x(context, rows.size());
  const SolveResult result = solve(a, x, share(rows, std::vector<double>(1000, 1)));
  EXPECT_EQ(result.status, SolveStatus::singular);
  EXPECT_EQ(result.iterations, 0);
  EXPECT_EQ(result.row, 100);
}

TEST_F(GlobalVerdicts, ACallbackOnOneRankEndsTheSetUpOnAll) {
  SolveOptions options;
  if (is_last()) options.setup_progress = [](std::string_view) { throw ArgumentError("cancelled"); };
  EXPECT_THAT([&] { Solver<double>(make_global_problem(context, "rough:12"), options); },
              fails_with<ArgumentError>("cancelled"));
}

}  // namespace
}  // namespace lafem::test
