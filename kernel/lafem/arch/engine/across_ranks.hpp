// Finishes reductions across a Queue's ranks. On a GPU that waits, since MPI knows nothing of streams.
#pragma once

#include <lafem/arch/engine/queue.hpp>
#include <lafem/runtime/ranks.hpp>

namespace lafem::detail {

/// A result in the device's reach.
struct Partial {
  Cell* cell;
  Merge merge;
};

/// Of one operation on this rank's `entries` entries, in one allreduce.
void reduce_across(const Queue& queue, std::span<const Partial> results, Index entries);

/// Of `runs` runs of `count` doubles in the device's reach, which start `pitch` doubles apart. Other work may
/// be queued before the sums are completed, if it leaves these alone.
Pending start_sums_across(const Queue& queue, void* sums, Index count, Index runs = 1, Index pitch = 0);

/// The entries on the ranks before this one.
Index entries_before(const Queue& queue, Index own);

}  // namespace lafem::detail
