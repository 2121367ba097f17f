#pragma once

#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/runtime/collective.hpp>

namespace lafem::detail {

/// A standing exchange of entries with some other ranks. It keeps its buffers, which for a GPU are pinned
/// unless MPI can reach the GPU's own.
class Channel {
 public:
  /// How many entries go to each rank, and come from each.
  Channel(const Context& context, const std::vector<Index>& outgoing, const std::vector<Index>& incoming);

  /// pack(buffer) queues the filling of all that goes out, rank after rank; then `meanwhile` runs while it
  /// travels. Returns what has come, in the device's memory, which is good for work queued before the next
  /// exchange.
  const void* exchange(Index entry_bytes, const std::function<void(void*)>& pack,
                       const std::function<void()>& meanwhile) const;

 private:
  /// With counts of entries in place of bytes.
  using Routes = std::vector<Message>;

  void reserve(Index entry_bytes) const;

  Context context_;
  bool is_staged_;
  Routes out_;
  Routes in_;
  mutable Index entry_bytes_ = 0;
  mutable Buffer sent_;
  mutable Buffer staged_;
  mutable Buffer received_;
};

/// The entries that go to each rank, in the device's memory.
class Packing {
 public:
  Packing(const Context& context, const Parcels<Column>& entries) : indices_(context, joined(entries)) {}

  /// Entry i of vector j lies at i entry_step + j vector_step.
  void pack(const Queue& queue, void* buffer, const VectorView& x, int count = 1, Index entry_step = 1,
            Index vector_step = 0) const;

 private:
  Array<Column> indices_;
};

/// Adds what has come from each rank to the entries that are listed for it, in the order of the ranks.
class Summation {
 public:
  Summation(const Context& context, const Parcels<Column>& entries);

  void add(const Queue& queue, const VectorView& x, const void* received, bool averages = false) const;

 private:
  Array<Column> entries_;
  Array<Index> offsets_;
  Array<Column> places_;
};

template <class Item>
std::vector<Index> sizes_of(const Parcels<Item>& parcels) {
  std::vector<Index> sizes(parcels.size());
  std::ranges::transform(parcels, sizes.begin(), std::ranges::ssize);
  return sizes;
}

}  // namespace lafem::detail
