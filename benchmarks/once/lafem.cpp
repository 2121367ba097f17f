// Usage: [mpirun] lafem_solve_once PROBLEM [profile]
// With `profile` it prints the profile of a solve, as JSON, in place of the figures.
#include "measurement.hpp"

namespace {

using namespace lafem;

SolveResult solve_problem(const Context& context, const char* problem, bool profiled) {
  const auto a = make_global_problem(context, problem);
  DenseVector<double> b(context, a.rows());
  a.row_partition().fill_random(b);
  if (profiled) context.start_profile();
  DenseVector<double> x(context, b.size());
  bench::Measurement::forget_peak_memory();
  return Solver<double>(a).solve(x, b);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const Comm comm = Comm::world();
  const Context& context = comm.context();
  const bench::Measurement measurement(comm);
  const bool profiled = argc > 2 && std::string_view(argv[2]) == "profile";
  const SolveResult result = solve_problem(context, argv[1], profiled);
  if (!result.converged()) return 1;
  if (profiled) std::puts(context.stop_profile().json().c_str());
  else measurement.print(result.setup_seconds, result.solve_seconds, result.iterations);
}
