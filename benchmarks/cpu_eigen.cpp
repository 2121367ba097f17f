#include "contest.hpp"

#include <Eigen/IterativeLinearSolvers>

namespace lafem::bench {
namespace {

/// Row-major with both triangles is the form in which Eigen's product runs on all threads.
using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

Eigen::Map<const Matrix> for_eigen(const SparseMatrixCSR<double>& a) {
  return {a.rows(),           a.columns(),      a.nonzeros(), static_cast<const int*>(a.row_offsets().data()),
          a.column_indices(), a.values().data()};
}

void cg(const Contest& c) {
  constexpr int iterations = 50;
  const SparseMatrixCSR<double>& a = problem(c.context, "q1:100");
  const auto b = random_vector<double>(c.context, a.rows(), 1);
  const auto peer_a = for_eigen(a);
  Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper> solver(peer_a);
  solver.setTolerance(0).setMaxIterations(iterations);
  Eigen::VectorXd x(a.rows());
  const auto peer = [&] { x = solver.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), b.size())); };
  c.compare(jacobi_cg(a, b, iterations), "Eigen, 50 iterations", {peer}, 1.2);
}

/// With double vectors.
void product(const Contest& c, const std::string& name, Format values, double target) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  const SparseMatrixSELL<double> sell(a, values);
  const auto x = random_vector<double>(c.context, a.rows(), 1);
  DenseVector<double> y(c.context, a.rows());
  const auto peer_a = for_eigen(a);
  const auto peer = [&] {
    Eigen::Map<Eigen::VectorXd>(y.data(), y.size()).noalias() =
        peer_a * Eigen::Map<const Eigen::VectorXd>(x.data(), x.size());
  };
  const auto ours = [&] { sell.apply(y, x); };
  const double bytes = bytes_moved(c.context, ours);
  c.compare({ours, bytes}, "Eigen", {peer, bytes}, target);
}

const bool cpu_eigen_entered = [] {
  enter(Backend::generic, "cg/q1:100", cg);
  for (const std::string name : {"rough:100", "laplace7:128", "tets:100"}) {
    const bool rough = name == "rough:100";
    enter(Backend::generic, "sparse/" + name + "/double",
          [=](const Contest& c) { product(c, name, Format::float64, rough ? 1.5 : 0); });
    enter(Backend::generic, "sparse/" + name + "/float",
          [=](const Contest& c) { product(c, name, Format::float32, rough ? 2.5 : 0); });
    enter(Backend::generic, "sparse/" + name + "/half",
          [=](const Contest& c) { product(c, name, Format::half, 0); });
  }
  return true;
}();

}  // namespace
}  // namespace lafem::bench
