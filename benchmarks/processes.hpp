// Solves that run in processes of their own, as MPI needs.
#pragma once

#include "contest.hpp"

#include <omp.h>

#include <cstdio>
#include <filesystem>

namespace lafem::bench {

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

inline int cores() { return omp_get_max_threads(); }

inline std::filesystem::path beside_this_program(const std::string& name) {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / name;
}
inline bool has_program(const std::string& name) {
  return std::filesystem::exists(beside_this_program(name));
}
inline std::string program(const std::string& name) {
  return std::string("'").append(beside_this_program(name)).append("' ");
}

/// With one thread each; with no ranks, one process with all threads.
inline std::string on_ranks(int count) {
  return count == 0 ? ""
                    : "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                      "OMPI_MCA_rmaps_base_oversubscribe=1 mpirun -n " +
                          std::to_string(count) + " ";
}

/// The command prints the Figures.
inline Figures run_process(std::string command, Backend backend = Backend::generic) {
  command.insert(0, "LAFEM_BACKEND=" + std::string(to_string(backend)) + " ");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "r"), pclose);
  Figures f;
  if (!output ||
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): our own programs print them
      std::fscanf(output.get(), "%lf %lf %lf %lf", &f.setup, &f.solve, &f.iterations, &f.memory) != 4)
    throw Error(command + " failed");
  return f;
}

}  // namespace lafem::bench
