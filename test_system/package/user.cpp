// The program of the README.
#include <lafem/lafem.hpp>

#include <iostream>

int main() {
  const lafem::Context context;  // the GPU if there is one
  const auto a = lafem::make_problem(context, "rough:32");
  lafem::DenseVector<double> x(context, a.rows());
  lafem::DenseVector<double> b(context, a.rows());
  b.fill(1.0);

  const lafem::SolveResult result = lafem::solve(a, x, b, {.tolerance = 1e-10});
  std::cout << result.iterations << " iterations, |x| = " << x.norm2() << '\n';
  return result.converged() ? 0 : 1;
}
