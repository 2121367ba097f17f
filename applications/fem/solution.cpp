#include "solution.hpp"

namespace lafem::fem {
namespace {

SolveResult solve_held(const Equations& equations, DenseVector<double>& x, const SolveOptions& options) {
  const auto& [a, b, free, loses_mean] = equations;
  if (!free.any()) return solve(a, x, b, options);
  const double size = loses_mean ? b.norm1() : 0;
  if (loses_mean) options.filter.rhs(b);
  if (const std::optional<std::string> fault = free.balance(b, size))
    return {.status = SolveStatus::singular,
            .relative_residual = 1,
            .message = *fault,
            .history = {1},
            .backward_error = 1};

  SolveOptions unheld = options;
  unheld.expect_singular = true;  // The solver's note would name a row, and ours names the body.
  SolveResult result = solve(a, x, b, unheld);
  free.remove_from(x);
  result.notes.push_back(free.note());
  return result;
}

}  // namespace

Solution solve_for(std::string name, const Space& space, const Equations& equations,
                   const SolveOptions& options, const Stopwatch& assembly) {
  const GlobalMatrix<double>& a = equations.a;
  const double seconds = assembly.seconds(space.comm);
  DenseVector<double> x(equations.b.context(), equations.b.size());
  Solution solution{solve_held(equations, x, options), a.row_partition().global_size(), a.global_nonzeros(),
                    seconds};
  solution.fields.push_back({std::move(name), space.side, space.gate().local(x).to_vector()});
  return solution;
}

}  // namespace lafem::fem
