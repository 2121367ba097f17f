#include "processes.hpp"

namespace lafem::bench {
namespace {

void against_threads(const Contest& c, int ranks, const std::string& problem, double target) {
  const std::string command = program("lafem_solve_once") + problem;
  Figures ours;
  Figures peer;
  c.compare_timed(
      [&] { return (ours = run_process(on_ranks(ranks) + command)).seconds(); },
      [&] {
        return (peer = run_process("OMP_NUM_THREADS=" + std::to_string(ranks) + " " + command)).seconds();
      },
      target, [&] { return problem + ": ranks " + ours.text() + "; threads " + peer.text(); }, 3);
}

/// Ranks beside as many threads: on one problem, and with 64^3 rows for each.
const bool cpu_scaling_entered = [] {
  for (int ranks = 1; LAFEM_HAS_MPI && ranks <= cores(); ranks *= 2) {
    const std::string weak = "q1:" + std::to_string(std::lround(64 * std::cbrt(ranks)));
    enter(Backend::generic, "scaling/strong/" + std::to_string(ranks),
          [=](const Contest& c) { against_threads(c, ranks, "q1:160", 0.8); });
    enter(Backend::generic, "scaling/weak/" + std::to_string(ranks),
          [=](const Contest& c) { against_threads(c, ranks, weak, 0); });
  }
  return true;
}();

}  // namespace
}  // namespace lafem::bench
