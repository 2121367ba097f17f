// Time to a true residual of 1e-8 for a random right-hand side, from CSR in the backend's memory.
#pragma once

#include "contest.hpp"

namespace lafem::bench {

/// A solver that is set up, with its vectors.
struct Run {
  Run(const SparseMatrixCSR<double>& a, const SolveOptions& options)
      : solver(a, options), x(a.context(), a.rows()), b(random_vector<double>(a.context(), a.rows(), 0)) {}

  const SolveResult& solve() {
    x.fill(0);
    result = solver.solve(x, b);
    if (!result.converged()) throw Error(result.message);
    return result;
  }

  std::string text() const {
    return std::to_string(result.setup_seconds) + " + " + std::to_string(result.solve_seconds) + " s, " +
           std::to_string(result.iterations) + " iterations in " + std::string(to_string(result.precision));
  }

  Solver<double> solver;
  DenseVector<double> x;
  DenseVector<double> b;
  SolveResult result;
};

/// Set-up and solve against a budget in seconds. The label ends with `remark`.
inline void within_budget(const Contest& c, const SparseMatrixCSR<double>& a, const SolveOptions& options,
                          double budget, const std::string& remark) {
  std::string first;
  std::string last;
  const auto once = [&] {
    Run run(a, options);
    const SolveResult result = run.solve();
    (first.empty() ? first : last) = run.text();
    return result.setup_seconds + result.solve_seconds;
  };
  c.compare_timed(
      once, [&] { return budget; }, 1,
      [&] { return "budget; first " + first + "; last " + last + "; " + remark; });
}

/// A refresh, which should take a third of a new set-up.
inline void refresh_over_setup(const Contest& c, const SparseMatrixCSR<double>& a,
                               const SolveOptions& options) {
  Run kept(a, options);
  const auto again = [&] {
    kept.solver.refresh(a);
    return kept.solve().setup_seconds;
  };
  c.compare_timed(
      again, [&] { return Run(a, options).solve().setup_seconds; }, 3, [] { return "a new set-up"; });
}

}  // namespace lafem::bench
