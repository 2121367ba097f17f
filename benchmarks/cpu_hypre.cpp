#include "processes.hpp"

#include <array>

namespace lafem::bench {
namespace {

struct Smoother {
  const char* name;
  const char* relaxation;  ///< as hypre_solve_once takes it
};

constexpr std::array smoothers{Smoother{"its default smoother", "0"}, Smoother{"l1-Jacobi", "18"}};

/// Set-up and solve. hypre has a rank on each core, and the smoother with the better median.
void against_hypre(const Contest& c, const std::string& problem, int our_ranks, double target) {
  Figures ours;
  std::array<Figures, smoothers.size()> peers;
  std::vector<Contest::Timed> settings;
  settings.reserve(smoothers.size());
  for (std::size_t k = 0; k < smoothers.size(); ++k) {
    const std::string command =
        on_ranks(cores()) + program("hypre_solve_once") + problem + " " + smoothers[k].relaxation;
    settings.emplace_back([&peers, k, command] { return (peers[k] = run_process(command)).seconds(); });
  }
  c.compare_with_best(
      [&] {
        return (ours = run_process(on_ranks(our_ranks) + program("lafem_solve_once") + problem)).seconds();
      },
      settings, target,
      [&](std::size_t best) {
        return "ours " + ours.text() + "; hypre with " + smoothers[best].name + " " + peers[best].text();
      });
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
