#include "processes.hpp"

namespace lafem::bench {
namespace {

/// Set-up and solve. hypre has a rank on each core, and the quicker of its default smoother and l1-Jacobi.
void against_hypre(const Contest& c, const std::string& problem, int our_ranks, double target) {
  const auto hypre = [&](const std::string& relaxation) {
    return run_process(on_ranks(cores()) + program("hypre_solve_once") + problem + " " + relaxation);
  };
  const char* const best = hypre("0").seconds() < hypre("18").seconds() ? "0" : "18";
  Figures ours;
  Figures peer;
  c.compare_timed(
      [&] {
        return (ours = run_process(on_ranks(our_ranks) + program("lafem_solve_once") + problem)).seconds();
      },
      [&] { return (peer = hypre(best)).seconds(); }, target,
      [&] { return "ours " + ours.text() + "; hypre " + peer.text(); });
}

const bool cpu_hypre_entered = [] {
  for (const std::string problem : {"q1:48", "laplace7:128", "q1:100", "rough:100"}) {
    if (!has_program("hypre_solve_once")) break;
    const double weight = problem == "q1:48" ? 0 : 1;  // the small one, for quick runs, has no target
    enter(Backend::generic, "hypre/" + problem,
          [=](const Contest& c) { against_hypre(c, problem, 0, 2.2 * weight); });
    enter(Backend::generic, "hypre/" + problem + "/ranks",
          [=](const Contest& c) { against_hypre(c, problem, cores(), 1.3 * weight); });
  }
  return true;
}();

}  // namespace
}  // namespace lafem::bench
