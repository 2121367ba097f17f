#pragma once

#include "space.hpp"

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

/// Solves from zero, and gives the unknowns of the rank's nodes as the first field.
inline Solution solve_for(std::string name, const Space& space, const GlobalMatrix<double>& a,
                          const DenseVector<double>& b, const SolveOptions& options,
                          const Stopwatch& assembly) {
  const double seconds = assembly.seconds(space.comm);
  DenseVector<double> x(b.context(), b.size());
  Solution solution{solve(a, x, b, options), a.row_partition().global_size(), a.global_nonzeros(), seconds};
  solution.fields.push_back({std::move(name), space.side, space.gate().local(x).to_vector()});
  return solution;
}

}  // namespace lafem::fem
