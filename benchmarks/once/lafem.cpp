// Usage: [mpirun] lafem_solve_once PROBLEM
#include "measurement.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  using namespace lafem;
  if (argc != 2) return 2;
  const Comm comm = Comm::world(Backend::generic);
  const bench::Measurement measurement(comm);
  const auto a = make_global_problem(comm.context(), argv[1]);
  DenseVector<double> x(a.context(), a.rows());
  DenseVector<double> b(a.context(), a.rows());
  a.row_partition().fill_random(b);
  bench::Measurement::forget_peak_memory();
  const SolveResult result = solve(a, x, b);
  if (!result.converged()) return 1;
  measurement.print(result.setup_seconds, result.solve_seconds, result.iterations);
}
