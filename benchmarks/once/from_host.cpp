// Usage: lafem_from_host PROBLEM [TURNS]
// What a user's program feels: it has CSR arrays and b in pageable memory, and wants x there. Each turn
// prints its seconds: for the matrix and b, the set-up, the solve, x, and all of these; and then the
// iterations. The first turn is the first work of a process whose Context has just been made.
#include <lafem/lafem.hpp>

#include <chrono>
#include <cstdio>

namespace {

using namespace lafem;

class Laps {
 public:
  double next() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

bool solve_once(const Context& context, const SparseMatrixCSR<double>& given, const DenseVector<double>& load,
                DenseVector<double>& solution) {
  Laps laps;
  const auto a =
      SparseMatrixCSR<double>::from_arrays(context, given.rows(), given.columns(), given.row_offsets(),
                                           {given.column_indices(), given.nonzeros()}, given.values().span());
  const DenseVector<double> b(context, load.span());
  DenseVector<double> x(context, b.size());
  const double upload = laps.next();
  Solver<double> solver(a);
  const double setup = laps.next();
  const SolveResult result = solver.solve(x, b);
  const double solve = laps.next();
  solution.copy(x);
  const double download = laps.next();
  std::printf("%.5f %.5f %.5f %.5f %.5f %ld\n", upload, setup, solve, download,
              upload + setup + solve + download, result.iterations);
  return result.converged();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const Context host(Backend::generic);
  const auto a = make_problem(host, argv[1]);
  DenseVector<double> b(host, a.rows());
  DenseVector<double> x(host, a.rows());
  b.fill_random();
  const Context context;
  for (int turns = argc > 2 ? std::stoi(argv[2]) : 1; turns > 0; --turns) {
    if (!solve_once(context, a, b, x)) return 1;
  }
}
