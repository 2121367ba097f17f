// Usage: [mpirun] lafem_solve_once PROBLEM [profile]
// With `profile` it prints the profile of a solve, as JSON, in place of the figures.
#include "measurement.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  using namespace lafem;
  if (argc < 2) return 2;
  const Comm comm = Comm::world();
  const Context& context = comm.context();
  const bench::Measurement measurement(comm);
  const auto a = make_global_problem(context, argv[1]);
  DenseVector<double> x(context, a.rows());
  DenseVector<double> b(context, a.rows());
  a.row_partition().fill_random(b);
  bench::Measurement::forget_peak_memory();
  if (argc > 2) context.start_profile();
  Solver<double> solver(a);
  const SolveResult result = solver.solve(x, b);
  if (!result.converged()) return 1;
  if (argc > 2) std::puts(context.stop_profile().json().c_str());
  else measurement.print(result.setup_seconds, result.solve_seconds, result.iterations);
}
