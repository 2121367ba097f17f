#pragma once

#include "free_motions.hpp"
#include "system_files.hpp"

#include <chrono>

namespace lafem::fem {

/// Values at a rank's nodes.
struct Field {
  std::string name;
  int components;
  std::vector<double> values;
};

struct Solution {
  SolveResult result;
  Index unknowns = 0;
  Index nonzeros = 0;
  double assembly_seconds = 0;
  std::vector<Field> fields{};
  std::vector<std::pair<std::string, double>> figures{};
};

class Stopwatch {
 public:
  /// When all ranks have done what they have queued.
  double seconds(const Comm& comm) const {
    comm.context().synchronize();
    return comm.max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Equations {
  const GlobalMatrix<double>& a;
  DenseVector<double>& b;
  FreeMotions free;

  /// Whether the filter takes the load's mean from it.
  bool loses_mean = false;
};

/// Solves from zero, unless the load drives a free motion, and gives the unknowns of the rank's nodes as the
/// first field.
Solution solve_for(std::string name, const Space& space, const Equations& equations,
                   const SolveOptions& options, const Stopwatch& assembly);

}  // namespace lafem::fem
