// A benchmark is a contest: our code and a peer's, timed in turns in one run.
#pragma once

#include <lafem/lafem.hpp>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace benchmark {
class State;
}

namespace lafem::bench {

struct Runner {
  std::function<void()> run;

  /// The bytes, flops or iterations of one run. Sides are compared by work over time.
  double work = 1;
};

class Contest {
 public:
  Contest(benchmark::State& state, Backend backend) : context(backend), state_(state) {}

  /// Reports both median times, `speedup` (our rate over the peer's) and the target for it, if there is one.
  /// Where the work is given, `rate` is ours, in billions a second.
  void compare(const Runner& ours, const std::string& peer_name, const Runner& peer, double target = 0) const;

  /// For sides that time themselves: each returns its seconds. `note` is called afterwards, for the label.
  using Timed = std::function<double()>;
  void compare_timed(const Timed& ours, const Timed& peer, double target,
                     const std::function<std::string()>& note, int rounds = 5) const;

  /// Times every setting of the peer in every round, and compares with the one that has the least median.
  /// `note` gets the place of that one in `settings`.
  void compare_with_best(const Timed& ours, const std::vector<Timed>& settings, double target,
                         const std::function<std::string(std::size_t)>& note, int rounds = 5) const;

  /// Reports our median time alone, for work that has no peer.
  void time_alone(const Timed& ours, const std::function<std::string()>& note) const;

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

/// Square random matrices. The triangles of `a` have entries of about 1 / sqrt(n) and a unit diagonal, so
/// that solves stay in range.
template <class T>
struct DenseOperands {
  DenseOperands(const Context& context, Index n) : a(context, n, n), b(context, n, n), c(context, n, n) {
    a.fill_random(1);
    b.fill_random(2);
    c.fill_random(3);
    a.scale(a, 1 / std::sqrt(double(n)));
    DenseMatrix<T>::view(context, a.data(), 1, n, n + 1).fill(1);
  }

  DenseMatrix<T> a;
  DenseMatrix<T> b;
  DenseMatrix<T> c;
};

/// A built-in problem, reordered by reverse Cuthill-McKee if its nodes are shuffled. The latest is kept.
const SparseMatrixCSR<double>& problem(const Context& context, const std::string& name);

/// The bytes that one call must move, as the library counts them.
double bytes_moved(const Context& context, const std::function<void()>& run);

/// Iterations of Jacobi-CG from zero through the public interface, so with the true residuals around them.
Runner jacobi_cg(const SparseMatrixCSR<double>& a, const DenseVector<double>& b, int iterations);

}  // namespace lafem::bench
