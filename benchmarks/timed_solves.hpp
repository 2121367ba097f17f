// Time to a true residual of 1e-8 for a random right-hand side, from CSR in the backend's memory.
#pragma once

#include "contest.hpp"
#include "quoted_peers.hpp"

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

/// Set-up and solve: on an H100 beside hypre's figure, if one is quoted for the system `name`, and else with
/// no peer. The label ends with `remark`.
inline void time_solve(const Contest& c, const std::string& name, const SparseMatrixCSR<double>& a,
                       const SolveOptions& options, const std::string& remark) {
  std::string first;
  std::string last;
  const auto once = [&] {
    Run run(a, options);
    const SolveResult result = run.solve();
    (first.empty() ? first : last) = run.text();
    return result.setup_seconds + result.solve_seconds;
  };
  const auto note = [&] { return "first " + first + "; last " + last + "; " + remark; };
  const std::optional<double> seconds = quoted_hypre_seconds(name, a.rows());
  if (seconds && c.context.description().find("H100") != std::string::npos)
    c.compare_timed(
        once, [&] { return *seconds; }, 1, [&] { return "hypre, measured apart on an H100; " + note(); });
  else c.time_alone(once, note);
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
