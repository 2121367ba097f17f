#pragma once

#include <lafem/runtime/collective.hpp>

#include <string>
#include <vector>

namespace lafem {

namespace detail {
/// Initialises MPI unless the program has, and then finalises it at an exit with the status 0.
void start_mpi();

/// <lafem/mpi.hpp> defines it for MPI_Comm.
template <class Handle>
struct MpiHandle;
}  // namespace detail

/// What one rank has sent. Grows only at the end.
struct MessageCounts {
  Index messages = 0;    ///< The number of point-to-point messages that the rank has sent.
  Index bytes = 0;       ///< The total size of its point-to-point messages.
  Index allreduces = 0;  ///< The number of allreduces that the rank has taken part in.
};

/// The ranks that work on one problem, and their Context. Vectors in that Context are distributed: each rank
/// holds its own entries, and reductions span them all.
///
/// Whatever communicates is collective: all ranks call it, in the same order, from one thread each.
class Comm {
 public:
  /// All processes that were launched together, with the same Context for every caller. A program that was
  /// started plainly is alone, and needs no MPI.
  static Comm world(Backend backend = Backend::automatic);

  /// Works on a duplicate of an MPI_Comm, and needs `<lafem/mpi.hpp>`. If MPI has not been initialised, it is
  /// now, and is finalised at exit.
  template <class Handle>
    requires(!std::is_class_v<Handle> && !std::is_enum_v<Handle>)
  explicit Comm(Handle communicator, Backend backend = Backend::automatic)
      : Comm(from_fortran(detail::MpiHandle<Handle>::to_fortran(communicator), backend)) {}

  /// Works on a duplicate of the communicator with this Fortran handle, which MPI_Comm_c2f gives. It needs no
  /// MPI header.
  static Comm from_fortran(int communicator, Backend backend = Backend::automatic);

  /// Copies share the ranks and the Context. There is no move, so that none is ever empty.
  Comm(const Comm&) = default;
  Comm& operator=(const Comm&) = default;
  ~Comm() = default;

  /// The same ranks on another backend. `automatic` means CUDA only if it does on all. Each rank takes the
  /// GPU that its default Context has.
  Comm on(Backend backend) const;

  /// The same ranks, each in a Context of its own choice: on any GPU, or on the caller's stream.
  Comm on(const Context& own) const;

  /// Finalises MPI now, if lafem has initialised it. At exit that happens only with the status 0, since a
  /// rank that fails alone must not wait for the others. So call this before all ranks return another status.
  /// Collective.
  static void finalize();

  /// This process's number among the ranks, from 0.
  int rank() const { return detail::own_rank(context_); }

  /// The number of ranks.
  int size() const { return detail::rank_count(context_); }

  /// The number of ranks on this rank's machine, itself included.
  int size_on_node() const { return detail::ranks_on_node(context_); }

  /// The Context whose vectors are distributed over the ranks.
  const Context& context() const { return context_; }

  /// Returns what the body does. If that throws on any rank, all ranks throw the first one's error, also from
  /// within the body's collective calls, each of which costs a further allreduce.
  template <class Body>
  auto together(const Body& body) const {
    return detail::together(context_, body);
  }

  /// Runs the body on rank 0 alone. If it throws, all ranks throw its error.
  template <class Body>
  void on_first(const Body& body) const {
    together([&] {
      if (rank() == 0) body();
    });
  }

  /// Returns the sum of all ranks' numbers, on every rank.
  double sum(double own) const;

  /// Returns the greatest of all ranks' numbers, on every rank.
  double max(double own) const;

  /// Returns rank 0's item, or its list of items, on every rank.
  template <class Item>
    requires std::is_trivially_copyable_v<Item>
  Item broadcast(const Item& item) const {
    return detail::broadcast(context_, item);
  }
  template <class Item>
    requires std::is_trivially_copyable_v<Item>
  std::vector<Item> broadcast(std::vector<Item> items) const {
    detail::broadcast_all(context_, items);
    return items;
  }

  /// All ranks' items in their order, on rank 0. The others get none.
  template <class Item>
    requires std::is_trivially_copyable_v<Item>
  std::vector<Item> gather(std::vector<Item> own) const {
    return detail::gather_on_first(context_, std::move(own));
  }

  /// What this rank has sent through the Comm so far. It does not communicate.
  MessageCounts message_counts() const;

 private:
  Comm(std::shared_ptr<detail::Ranks> ranks, int place_on_node, const Context& context);

  std::shared_ptr<detail::Ranks> ranks_;
  int place_on_node_;
  Context context_;
};

}  // namespace lafem
