#pragma once

#include <lafem/global/global_matrix.hpp>

namespace lafem {

/// The unknowns that are shared with one other rank, in the same order on both. DenseVector's gather and
/// scatter_add take them.
struct VectorMirror {
  int rank;           ///< The unknowns are shared with this rank.
  IndexMap unknowns;  ///< The map has their places in a local vector.
};

/// Joins the ranks' parts of a mesh that is partitioned by cells, where an unknown on an interface lives on
/// each rank that touches it. The lowest of those owns it.
///
/// Local vectors have an entry for each unknown of a rank, and lie in `context.local()`. One of type 0, as
/// after assembly, has the true value as the sum over the ranks; one of type 1 has it on each. A Gate never
/// changes, so copies share it. Its operations are collective unless they say otherwise.
class Gate {
 public:
  /// Finds the shared unknowns from the global id of each local node, on the host. A node has `block_size`
  /// consecutive unknowns.
  Gate(const Context& context, IndexSpan ids, int block_size = 1);

  /// Copies share the mirrors. There is no move, so that none is ever empty.
  Gate(const Gate&) = default;
  Gate& operator=(const Gate&) = default;
  ~Gate() = default;

  /// The number of local unknowns.
  Index size() const;

  /// One mirror for each rank with which this one shares unknowns, in the order of the ranks.
  const std::vector<VectorMirror>& mirrors() const;

  /// The partition of distributed vectors, in which each rank has the unknowns that it owns, in their local
  /// order.
  const Partition& partition() const;

  /// A local unknown's place among those that this rank owns, or -1.
  Index own_place(Index unknown) const;

  /// Turns a vector of type 0 into type 1. The copies of an unknown are summed in the order of the ranks, and
  /// get the same bits.
  template <class T>
  void sync_0(DenseVector<T>& x) const {
    synchronize(x, false);
  }

  /// Replaces each copy of a shared unknown by the mean of all its copies.
  template <class T>
  void sync_1(DenseVector<T>& x) const {
    synchronize(x, true);
  }

  /// The sum of conj(y_i) x_i for two vectors of type 1, with each unknown counted once.
  template <detail::Entry T>
  Number<T> dot(const DenseVector<T>& y, const DenseVector<T>& x) const {
    return distributed(y).dot(distributed(x));
  }

  /// Returns the distributed vector with the own entries of a local one of type 1. It does not communicate.
  template <detail::Entry T>
  DenseVector<T> distributed(const DenseVector<T>& local) const {
    DenseVector<T> x(partition().context(), partition().size(), uninitialized);
    take_own(x, local);
    return x;
  }

  /// Returns the local vector of type 1 that has a distributed one's entries.
  template <detail::Entry T>
  DenseVector<T> local(const DenseVector<T>& distributed) const {
    DenseVector<T> x(partition().context().local(), size(), uninitialized);
    spread(x, distributed);
    return x;
  }

  /// The sum of the ranks' local matrices, which may have any sparse format. One process may share the
  /// values.
  template <detail::ArithmeticEntry T>
  GlobalMatrix<T> distributed(const LinearOperator<T>& local) const;

 private:
  struct State;

  void synchronize(const detail::AnyVector& x, bool averages) const;
  void take_own(const detail::AnyVector& x, const detail::AnyVector& local) const;
  void spread(const detail::AnyVector& local, const detail::AnyVector& x) const;

  std::shared_ptr<const State> state_;
};

}  // namespace lafem
