#include "contest.hpp"

#include <Eigen/IterativeLinearSolvers>

namespace lafem::bench {
namespace {

void against_eigen(const Contest& c) {
  constexpr int iterations = 50;
  const auto a = make_problem(c.context, "q1:100");
  const auto b = random_vector<double>(c.context, a.rows(), 1);

  // Row-major with both triangles is the form in which Eigen's product runs on all threads.
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const Eigen::Map<const Matrix> peer_a(a.rows(), a.columns(), a.nonzeros(),
                                        static_cast<const int*>(a.row_offsets().data()), a.column_indices(),
                                        a.values().data());
  Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper> cg(peer_a);
  cg.setTolerance(0).setMaxIterations(iterations);
  Eigen::VectorXd x(a.rows());
  const auto peer = [&] { x = cg.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), b.size())); };
  c.compare(jacobi_cg(a, b, iterations), "Eigen, 50 iterations", {peer}, 1.2);
}

const bool entered = (enter(Backend::generic, "cg/q1:100", against_eigen), true);

}  // namespace
}  // namespace lafem::bench
