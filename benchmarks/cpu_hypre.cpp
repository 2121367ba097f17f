#include "contest.hpp"

#include <omp.h>

#include <cstdio>
#include <filesystem>

namespace lafem::bench {
namespace {

struct Figures {
  double setup = 0;
  double solve = 0;
  double iterations = 0;
  double memory = 0;

  double seconds() const { return setup + solve; }
  std::string text() const {
    return std::to_string(setup) + " + " + std::to_string(solve) + " s, " + std::to_string(int(iterations)) +
           " iterations, " + std::to_string(int(memory)) + " MiB";
  }
};

std::filesystem::path program() {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / "lafem_solve_once";
}

Figures run(const std::string& launcher, const std::string& arguments) {
  const std::string command = launcher + " '" + program().string() + "' " + arguments;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "r"), pclose);
  Figures f;
  if (!output ||
      std::fscanf(output.get(), "%lf %lf %lf %lf", &f.setup, &f.solve, &f.iterations, &f.memory) != 4)
    throw Error(command + " failed");
  return f;
}

/// Set-up and solve, with one rank of hypre on each core, and the quicker of its default smoother and
/// l1-Jacobi.
void against_hypre(const Contest& c, const std::string& problem) {
  const auto hypre = [&](const char* relaxation) {
    return run("OMP_NUM_THREADS=1 mpirun --allow-run-as-root -n " + std::to_string(omp_get_max_threads()),
               problem + " hypre " + relaxation);
  };
  const char* const best = hypre("0").seconds() < hypre("18").seconds() ? "0" : "18";
  Figures ours;
  Figures peer;
  c.compare_timed([&] { return (ours = run("", problem + " lafem")).seconds(); },
                  [&] { return (peer = hypre(best)).seconds(); }, 1.5,
                  [&] { return "ours " + ours.text() + "; hypre " + peer.text(); });
}

const bool cpu_hypre_entered = [] {
  for (const std::string problem : {"laplace7:128", "q1:100", "rough:100"}) {
    if (std::filesystem::exists(program()))
      enter(Backend::generic, "hypre/" + problem, [=](const Contest& c) { against_hypre(c, problem); });
  }
  return true;
}();

}  // namespace
}  // namespace lafem::bench
