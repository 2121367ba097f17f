// <lafem/eigen.hpp>. The grids' condition numbers are below 1000.
#include "support/solving.hpp"

#include <lafem/eigen.hpp>

namespace lafem::test {
namespace {

using ByColumns = Eigen::SparseMatrix<double>;
using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
constexpr Index rows = 400;
constexpr double bound = 1000 * 1e-8;

/// Not compressed.
template <class Matrix>
Matrix in_eigen(double flow) {
  Matrix a(rows, rows);
  for (const auto& [row, column, value] : grid_operator<typename Matrix::Scalar>(20, flow))
    a.coeffRef(row, column) += value;
  return a;
}

using EigenInterface = OnBackend;

TEST_F(EigenInterface, SolvesForVectorsBlocksAndSparseColumns) {
  const auto a = in_eigen<ByColumns>(3);
  const Eigen::MatrixXd exact = Eigen::MatrixXd::Random(rows, 3);
  eigen::Solver<ByColumns> solver(context);
  solver.options().preconditioner = Preconditioner::multigrid;
  EXPECT_EQ(solver.compute(a).info(), Eigen::Success);

  const Eigen::VectorXd x = solver.solve(a * exact.col(0));
  EXPECT_TRUE(x.isApprox(exact.col(0), bound));
  EXPECT_TRUE(solver.info() == Eigen::Success && solver.iterations() > 0 && solver.error() <= 1e-8);
  EXPECT_EQ(solver.result().preconditioner, Preconditioner::multigrid);

  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> in_place = a * exact;
  in_place = solver.solve(in_place);
  EXPECT_TRUE(in_place.isApprox(exact, bound));
  const ByColumns unit = solver.solve(ByColumns(a.col(5)));
  EXPECT_TRUE(unit.toDense().isApprox(Eigen::VectorXd::Unit(rows, 5), bound));

  EXPECT_EQ(solver.solveWithGuess(a * exact, exact), exact);
  EXPECT_EQ(solver.iterations(), 0);
}

TEST_F(EigenInterface, TakesMapsTrianglesAndTemporaries) {
  auto a = in_eigen<ByRows>(0);
  a.makeCompressed();
  const ByColumns lower = a.triangularView<Eigen::Lower>();
  const Eigen::Map<const ByRows> map(rows, rows, a.nonZeros(), a.outerIndexPtr(), a.innerIndexPtr(),
                                     a.valuePtr());
  const Eigen::VectorXd exact = Eigen::VectorXd::Random(rows);
  const Eigen::VectorXd b = a * exact;
  eigen::Solver<ByRows> solver(context);
  EXPECT_TRUE(solver.compute(map).solve(b).isApprox(exact, bound));
  EXPECT_TRUE(solver.compute(lower.selfadjointView<Eigen::Lower>()).solve(b).isApprox(exact, bound));
  solver.analyzePattern(a).factorize(ByRows(2 * a));
  EXPECT_TRUE(solver.solve(2 * b).isApprox(exact, bound));
  a *= 4;
  EXPECT_TRUE(solver.factorize(a).solve(4 * b).isApprox(exact, bound));
}

TEST_F(EigenInterface, ComplexEntriesWithWideIndices) {
  using Matrix = Eigen::SparseMatrix<Z, Eigen::ColMajor, long>;
  const auto a = in_eigen<Matrix>(1);
  const Eigen::VectorXcd exact = Eigen::VectorXcd::Random(rows);
  EXPECT_TRUE(eigen::Solver<Matrix>(context).compute(a).solve(a * exact).isApprox(exact, bound));
}

TEST_F(EigenInterface, FailuresShowInInfo) {
  auto a = in_eigen<ByColumns>(0);
  eigen::Solver<ByColumns> solver(a);
  Eigen::VectorXd x = solver.setTolerance(1e-30).solve(Eigen::VectorXd::Random(rows));
  EXPECT_EQ(solver.info(), Eigen::NoConvergence);
  a.coeffRef(3, 3) = NAN;
  x = solver.factorize(a).solve(Eigen::VectorXd::Ones(rows));
  EXPECT_EQ(solver.info(), Eigen::NumericalIssue);
  EXPECT_THAT(solver.lastErrorMessage(), testing::HasSubstr("row 3"));
  EXPECT_THAT([&] { solver.solveWithGuess(Eigen::VectorXd::Ones(3), x); }, fails_with("b has 3"));
}

}  // namespace
}  // namespace lafem::test
