// Every benchmark is a contest: our code and a peer's, timed in turns in one run.
#pragma once

#include <lafem/lafem.hpp>

#include <functional>
#include <string>

namespace benchmark {
class State;
}

namespace lafem::bench {

struct Side {
  std::function<void()> run;

  /// The bytes, flops or iterations of one run. Sides are compared by work over time.
  double work = 1;
};

class Contest {
 public:
  Contest(benchmark::State& state, Backend backend) : context(backend), state_(state) {}

  /// Reports both median times, `speedup` (our rate over the peer's) and the target for it, if there is one.
  /// Where the work is given, `rate` is ours, in billions a second.
  void compare(const Side& ours, const std::string& peer_name, const Side& peer, double target = 0) const;

  const Context context;

 private:
  benchmark::State& state_;
};

/// Registers a contest as "cpu/name" or "gpu/name", unless the backend is missing.
void enter(Backend backend, const std::string& name, const std::function<void(const Contest&)>& body);

template <class T>
DenseVector<T> random_vector(const Context& context, Index size, unsigned seed) {
  DenseVector<T> x(context, size, uninitialized);
  x.fill_random(seed);
  return x;
}

/// Iterations of Jacobi-CG from zero through the public interface, so with the true residuals around them.
Side jacobi_cg(const SparseMatrixCSR<double>& a, const DenseVector<double>& b, int iterations);

}  // namespace lafem::bench
