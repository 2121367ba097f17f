// Whatever is created, used, refreshed and destroyed leaves no memory behind.
#include "memory.hpp"
#include "support/coupled.hpp"
#include "support/flow.hpp"

namespace lafem::test {
namespace {

class Leaks : public SolverFixture {
 protected:
  /// LAFEM_TEST_CYCLES sets the number of cycles.
  void expect_nothing_left(const std::function<void()>& cycle) const {
    const char* const given = std::getenv("LAFEM_TEST_CYCLES");
    const int cycles = given != nullptr ? std::stoi(given) : 2000;
    for (int k = 0; k < 100; ++k) cycle();  // loads the kernels, and fills the allocators' caches
    const auto [host_before, device_before] = bytes_in_use(context);
    for (int k = 0; k < cycles && !HasFailure(); ++k) cycle();
    const auto [host_after, device_after] = bytes_in_use(context);
    EXPECT_LT(host_after - host_before, least_block * cycles);
    EXPECT_LE(device_after, device_before);
  }

  void expect_solvers_leave_nothing(const SparseMatrixCSR<double>& a, const SolveOptions& options) const {
    const DenseVector<double> b(context, random_entries<double>(a.rows(), 1));
    expect_nothing_left([&] {
      Solver<double> solver(a, options);
      for (const bool refreshes : {false, true}) {
        if (refreshes) solver.refresh(a);
        DenseVector<double> x(context, a.rows());
        const SolveResult result = solver.solve(x, b);
        EXPECT_TRUE(result.converged()) << result.message;
        EXPECT_EQ(result.preconditioner, options.preconditioner);
      }
    });
  }

  static SolveOptions on_several_levels(Preconditioner preconditioner) {
    return {.preconditioner = preconditioner, .multigrid = {.coarse_rows = 20}};
  }
};

TEST_F(Leaks, NoneInTheDirectSolver) {
  if (!has_direct_solver()) GTEST_SKIP() << "this build has no direct solver";
  expect_solvers_leave_nothing(make_problem(context, "q1:4"), {.preconditioner = Preconditioner::direct});
}

TEST_F(Leaks, NoneInMultigridForSolids) {
  SolveOptions options = on_several_levels(Preconditioner::multigrid);
  options.block_size = 3;
  expect_solvers_leave_nothing(make_problem(context, "elasticity:3"), options);
}

TEST_F(Leaks, NoneInMultigridForFlows) {
  expect_solvers_leave_nothing(make(49, 49, circling_flow(7, 1e-4)),
                               on_several_levels(Preconditioner::multigrid));
}

TEST_F(Leaks, NoneInTheFieldSplit) {
  const StaggeredFlow flow{5};
  expect_solvers_leave_nothing(make(flow.rows(), flow.rows(), flow.entries()),
                               on_several_levels(Preconditioner::field_split));
}

TEST_F(Leaks, NoneInTheAuxiliarySpace) {
  const EdgeGrid grid(3);
  SolveOptions options = on_several_levels(Preconditioner::auxiliary_space);
  options.coordinates = grid.coordinates;
  options.gradient = make(grid.rows, grid.vertices, grid.gradient);
  expect_solvers_leave_nothing(make(grid.rows, grid.rows, grid.matrix(0.1, 0.1)), options);
}

TEST_F(Leaks, NoneInCombinedParts) {
  const auto a = make_problem(context, "q1:4");
  const DenseVector<double> b = a.row_sums();
  expect_nothing_left([&] {
    auto cycle = precond::multigrid(a, {.multigrid = {.coarse_rows = 20}});
    cycle.refresh(a);
    DenseVector<double> x(context, a.rows());
    EXPECT_TRUE(solve(a, x, b, {.user_preconditioner = cycle + 0.1 * precond::jacobi(a)}).converged());
  });
}

TEST_F(Leaks, NoneInTheEigenSolver) {
  const auto a = make_problem(context, "q1:4");
  expect_nothing_left([&] {
    EigenSolver<double> solver(a, {.count = 1, .solver = {.tolerance = 1e-3}});
    EXPECT_TRUE(solver.solve().converged());
    solver.refresh(a);
    EXPECT_TRUE(solver.solve().converged());
  });
}

}  // namespace
}  // namespace lafem::test
