#pragma once

#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/krylov/progress.hpp>
#include <lafem/runtime/graph.hpp>
#include <lafem/solver/approximate_inverse.hpp>

#include <functional>

namespace lafem::detail {

/// A Krylov method for A e = r, from zero. Its scalars and its decision to stop stay on the device.
///
/// Where the operator and the preconditioner allow it, iterations are replayed from a graph in batches, and
/// the next batch is queued before the last one's progress is read. So the GPU never waits for the host; the
/// price is a batch of empty launches at the end.
class Krylov {
 public:
  /// Sees |r|^2 after each iteration, and returns whether to go on. If not, the iterations that have been
  /// queued still run, and the method ends with Stop::abandoned unless it has stopped by itself.
  using Watch = std::function<bool(double squares)>;

  Krylov(std::shared_ptr<const Operator> matrix, Inverse preconditioner);
  Krylov(const Krylov&) = delete;
  Krylov& operator=(const Krylov&) = delete;
  virtual ~Krylov() = default;

  /// Holds the right-hand side before run(), best scaled to a norm near 1. A method that can resume leaves
  /// its own residual there.
  const VectorView& residual() const { return r; }
  const VectorView& solution() const { return x; }

  /// Whether it can go on from a new residual with its direction kept.
  virtual bool can_resume() const { return false; }

  /// Applies the matrix and the preconditioner once, if a graph is to be recorded. Operators of the user's
  /// need that, since they may allocate on their first call.
  void warm_up() const;

  /// Records the iterations in a graph, in place of any earlier one, if the operators allow it.
  void record();

  arch::Progress run(const arch::Goal& goal, bool resume, const Watch& watch);

 protected:
  /// Queues what comes before the iterations, which finds x zero.
  virtual void start(bool resume) = 0;
  virtual void iterate() = 0;
  virtual void finish(const arch::Progress& /*end*/) {}
  virtual bool can_record() const { return runs_ahead(); }

  /// It halts once the method has stopped.
  Queue queue() const { return {context, &progress()->stop}; }
  arch::Progress* progress() const { return progress_.data(); }

  WorkVector new_vector() const { return {context, a->rows, m->format}; }
  void clear(std::initializer_list<VectorView> vectors) const;

  template <class Scalars>
  void reset(const Array<Scalars>& scalars) const {
    const Scalars fresh{};
    device_of(context)->copy(scalars.data(), &fresh, sizeof fresh);
  }

  const std::shared_ptr<const Operator> a;
  const Inverse m;
  const Context context;
  const WorkVector x;
  const WorkVector r;

 private:
  bool runs_ahead() const { return ranks_of(context) == nullptr && a->can_record() && m->can_record(); }

  Array<arch::Progress> progress_;
  Buffer snapshots_;
  std::optional<Graph> graph_;
};

/// The vectors have the preconditioner's format.
std::unique_ptr<Krylov> make_cg(std::shared_ptr<const Operator> a, Inverse m);
std::unique_ptr<Krylov> make_pipelined_cg(std::shared_ptr<const Operator> a, Inverse m);
std::unique_ptr<Krylov> make_cocg(std::shared_ptr<const Operator> a, Inverse m);
std::unique_ptr<Krylov> make_minres(std::shared_ptr<const Operator> a, Inverse m);
std::unique_ptr<Krylov> make_bicgstab(std::shared_ptr<const Operator> a, Inverse m);
std::unique_ptr<Krylov> make_gmres(std::shared_ptr<const Operator> a, Inverse m, int restart, Format basis);

/// The value of a cell on the device, as a coefficient.
inline Factor factor_in(const Cell& cell) { return {{1, 0}, &cell}; }

}  // namespace lafem::detail
