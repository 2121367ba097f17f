// Usage: [mpirun] lafem_solve_once PROBLEM [profile]
//                 lafem_solve_once A.mtx COORDINATES.mtx
// With `profile` it prints the profile of a solve, as JSON, in place of the figures.
#include "measurement.hpp"

namespace {

using namespace lafem;

template <class Matrix>
SolveResult solve_for(const Matrix& a, const DenseVector<double>& b, const SolveOptions& options = {}) {
  DenseVector<double> x(b.context(), b.size());
  bench::Measurement::forget_peak_memory();
  return Solver<double>(a, options).solve(x, b);
}

SolveResult solve_problem(const Context& context, const char* problem, bool profiled) {
  const auto a = make_global_problem(context, problem);
  DenseVector<double> b(context, a.rows());
  a.row_partition().fill_random(b);
  if (profiled) context.start_profile();
  return solve_for(a, b);
}

SolveResult solve_solid(const Context& context, const char* matrix_file, const char* coordinates_file) {
  const auto a = read_matrix_market<SparseMatrixCSR<double>>(context, matrix_file);
  const auto points = read_matrix_market<DenseMatrix<double>>(context, coordinates_file);
  DenseVector<double> b(context, a.rows());
  b.fill_random();
  return solve_for(a, b,
                   {.coordinates = {points.transposed().to_vector(), static_cast<int>(points.columns())}});
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const Comm comm = Comm::world();
  const Context& context = comm.context();
  const bench::Measurement measurement(comm);
  const bool profiled = argc > 2 && std::string_view(argv[2]) == "profile";
  const SolveResult result = argc > 2 && !profiled ? solve_solid(context, argv[1], argv[2])
                                                   : solve_problem(context, argv[1], profiled);
  if (!result.converged()) return 1;
  if (profiled) std::puts(context.stop_profile().json().c_str());
  else measurement.print(result.setup_seconds, result.solve_seconds, result.iterations);
}
