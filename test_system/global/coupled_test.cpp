#include "global/ranks_fixture.hpp"
#include "support/coupled.hpp"

namespace lafem::test {
namespace {

class GlobalCoupled : public OnRanks {
 protected:
  SparseMatrixCSR<double> serial(Index rows, const Triplets<double>& entries) const {
    return SparseMatrixCSR<double>::from_triplets(host, rows, rows, entries);
  }
};

/// Field by field, some ranks have no pressure and others no velocity.
TEST_F(GlobalCoupled, FlowsAreSplitInAnyOrder) {
  for (const StaggeredFlow& flow :
       {StaggeredFlow{40}, {.n = 40, .viscosity = 0, .drag = 1}, {.n = 40, .viscosity = 0.05, .wind = 1}}) {
    const Partition rows = uneven(flow.rows());
    const std::vector<Index> order = shuffled_numbers(flow.rows());
    const Triplets<double> in_order = flow.entries();
    const Triplets<double> shuffled = renumbered(in_order, [&](Index i) { return order[i]; });
    EXPECT_LE(expect_solved(spread(rows, rows, in_order), serial(flow.rows(), in_order),
                            {.fields = own_part(rows, flow.fields())}),
              70);
    EXPECT_LE(expect_solved(spread(rows, rows, shuffled), serial(flow.rows(), shuffled),
                            {.preconditioner = Preconditioner::field_split}),
              90);
  }
}

TEST_F(GlobalCoupled, EdgesAndVerticesHavePartitionsOfTheirOwn) {
  const EdgeGrid grid(14);
  const Partition rows = uneven(grid.rows);
  const Partition vertices = uneven(grid.vertices, 0);
  const auto first = grid.coordinates.values.begin() + 3 * vertices.first();
  const SolveOptions options{.coordinates = {{first, first + 3 * vertices.size()}, 3},
                             .gradient = spread(rows, vertices, grid.gradient)};
  const Triplets<double> real = grid.matrix(1.0, 1e-3);
  EXPECT_LE(expect_solved(spread(rows, rows, real), serial(grid.rows, real), options), 35);
  const Triplets<Z> complex = grid.matrix(Z(0, 1), Z(0, 1e-3));
  EXPECT_LE(expect_solved(spread(rows, rows, complex),
                          SparseMatrixCSR<Z>::from_triplets(host, grid.rows, grid.rows, complex), options),
            40);
}

TEST_F(GlobalCoupled, EigenvaluesAreTheKnownOnes) {
  const Partition rows = uneven(2500);
  const auto k = spread(rows, rows, grid_operator<double>(50));
  const std::vector<double> exact = grid_eigenvalues(50);
  std::vector<EigenOptions> cases{{.solver = {.preconditioner = Preconditioner::multigrid}}};
  if (LAFEM_HAS_PARALLEL_MUMPS != 0) cases.push_back({.near = exact[2]});
  for (const EigenOptions& options : cases) {
    const auto result = eigenpairs(k, options);
    EXPECT_TRUE(result.converged()) << result.message;
    DenseVector<double> r(context, rows.size());
    for (Index j = 0; j < 6; ++j) {
      EXPECT_NEAR(result.values[j], exact[j], 1e-8 * exact[j]);
      EXPECT_NEAR(result.vectors.vector(j).norm2(), 1, 1e-12);
      k.apply(r, result.vectors.vector(j));
      r.axpy(result.vectors.vector(j), -exact[j]);
      EXPECT_LE(r.norm2(), 2e-8 * exact[j]);
    }
  }
}

TEST_F(GlobalCoupled, AnEigenproblemNamesABadPivotByItsId) {
  const Partition shares = uneven(900);
  std::vector<Index> ids(shares.size());
  for (Index i = 0; i < shares.size(); ++i) ids[i] = 1000 + shares.first() + i;
  const auto rows = Partition::with_ids(context, ids);
  Triplets<double> entries = grid_operator<double>(30);
  entries.push_back({37, 37, -4});
  const auto k = spread(rows, rows, entries);
  EXPECT_THAT([&] { eigenpairs(k, {.solver = {.preconditioner = Preconditioner::jacobi}}); },
              testing::Throws<PivotError>(testing::Property(&PivotError::pivot, 1037)));
}

TEST_F(GlobalCoupled, WrongFieldsOnOneRankAreRefusedOnAll) {
  const StaggeredFlow flow{6};
  const Partition rows = uneven(flow.rows());
  SolveOptions options{.fields = own_part(rows, flow.fields())};
  if (is_last()) options.fields.pop_back();
  EXPECT_THAT([&] { Solver<double>(spread(rows, rows, flow.entries()), options); },
              fails_with("the option fields"));
}

}  // namespace
}  // namespace lafem::test
