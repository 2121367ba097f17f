// Solves of the built-in problems.
#include "timed_solves.hpp"

#include <chrono>

namespace lafem::bench {
namespace {

/// The label has the time of an upload, which the solve's time leaves out.
void whole_solve(const Contest& c, const std::string& name) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  const auto on_host = a.clone(Context(Backend::generic));
  const auto start = std::chrono::steady_clock::now();
  on_host.clone(c.context);
  const std::chrono::duration<double> upload = std::chrono::steady_clock::now() - start;
  time_solve(c, name, a, {}, "upload " + std::to_string(upload.count()) + " s");
}

/// The solve alone.
void mixed_over_double(const Contest& c, Preconditioner preconditioner) {
  const SparseMatrixCSR<double>& a = problem(c.context, "rough:160");
  Run mixed(a, {.preconditioner = preconditioner});
  Run full(a, {.preconditioner = preconditioner, .precision = Precision::full});
  c.compare_timed([&] { return mixed.solve().solve_seconds; }, [&] { return full.solve().solve_seconds; },
                  1.6, [&] { return mixed.text() + "; " + full.text(); });
}

void many_at_once(const Contest& c) {
  constexpr int count = 8;
  const SparseMatrixCSR<double>& a = problem(c.context, "rough:160");
  Run single(a, {});
  MultiVector<double> x(c.context, a.rows(), count);
  MultiVector<double> b(c.context, a.rows(), count);
  b.matrix().fill_random(1);
  const auto together = [&] {
    x.matrix().fill(0);
    const std::vector<SolveResult> results = single.solver.solve(x, b);
    for (const SolveResult& result : results) {
      if (!result.converged()) throw Error(result.message);
    }
    return results[0].solve_seconds;
  };
  const auto one_by_one = [&] {
    double seconds = 0;
    for (int j = 0; j < count; ++j) {
      single.b.copy(b.vector(j));
      seconds += single.solve().solve_seconds;
    }
    return seconds;
  };
  c.compare_timed(together, one_by_one, 1.7, [] { return "one by one"; });
}

void refresh(const Contest& c, const std::string& name) {
  refresh_over_setup(c, problem(c.context, name), {});
}

const bool solvers_entered = [] {
  const auto add = [](const std::string& name, const std::function<void(const Contest&)>& body) {
    enter(Backend::cuda, "solve/" + name, body);
  };
  add("laplace7:256", [](const Contest& c) { whole_solve(c, "laplace7:256"); });
  add("laplace7:256/refresh", [](const Contest& c) { refresh(c, "laplace7:256"); });
  for (const std::string name : {"q1:160", "aniso:160", "jumps:160", "rough:160"})
    add(name, [=](const Contest& c) { whole_solve(c, name); });
  add("rough:160/mixed/amg", [](const Contest& c) { mixed_over_double(c, Preconditioner::multigrid); });
  add("rough:160/mixed/jacobi", [](const Contest& c) { mixed_over_double(c, Preconditioner::jacobi); });
  add("rough:160/eight", many_at_once);
  add("rough:160/refresh", [](const Contest& c) { refresh(c, "rough:160"); });
  enter(Backend::generic, "solve/rough:100/refresh", [](const Contest& c) { refresh(c, "rough:100"); });
  return true;
}();

}  // namespace
}  // namespace lafem::bench
