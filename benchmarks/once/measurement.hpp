// A program with a Measurement solves for a random right-hand side to 1e-8, and prints the seconds of set-up
// and solve, the iterations, and the peak memory of all ranks in MiB. Both count from the assembled matrix
// on; the memory includes it, but not the idle program. On a GPU it is what is held at the end.
#pragma once

#include <lafem/lafem.hpp>

#include <malloc.h>

#include <cstdio>
#include <fstream>

namespace lafem::bench {

class Measurement {
 public:
  explicit Measurement(const Comm& comm) : comm_(comm) {}

  static void forget_peak_memory() {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
  }

  void print(double setup, double solve, Index iterations) const {
    const bool on_gpu = comm_.context().backend() == Backend::cuda;
    const double memory = comm_.sum(on_gpu ? double(available_ - comm_.context().available_memory()) / 0x1p20
                                           : resident_memory("VmHWM:") - idle_);
    if (comm_.rank() == 0) std::printf("%g %g %ld %g\n", setup, solve, iterations, memory);
  }

 private:
  static double resident_memory(std::string_view key) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != key;) {
    }
    double kib = 0;
    status >> kib;
    return kib / 1024;
  }

  Comm comm_;
  Index available_ = comm_.context().available_memory();
  double idle_ = resident_memory("VmRSS:");
};

}  // namespace lafem::bench
