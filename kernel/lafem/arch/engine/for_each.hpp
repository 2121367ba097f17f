// The engine's plain loop, for work that is not entry by entry: a task holds its own pointers and is
// called once for each index, in any order. It has a `name` and `void operator()(Index) const`.
#pragma once

#include <lafem/arch/engine/queue.hpp>

#include <atomic>
#include <limits>

namespace lafem::detail {

// A task's loop on each backend; see arch/lists.
namespace generic {
template <class Task>
struct BuiltTask {
  static void run(Index count, const Task& task);
};
}  // namespace generic

namespace cuda {
template <class Task>
struct BuiltTask {
  static void run(const Queue& queue, Index count, const Task& task);
};
}  // namespace cuda

template <class Task>
void for_each(const Queue& queue, Index count, const Task& task) {
  if (count == 0 || queue.has_halted()) return;
  const Activity activity(queue.device, Task::name);
  if (queue.device.is_host()) generic::BuiltTask<Task>::run(count, task);
  else if constexpr (has_cuda) cuda::BuiltTask<Task>::run(queue, count, task);
}

/// The first index at which tasks found something, in the device's memory.
struct FirstIndex {
  static constexpr Index none = std::numeric_limits<Index>::max();
  Index value = none;

  bool found() const { return value != none; }

  LAFEM_HOST_DEVICE void note(Index index) {
#ifdef __CUDA_ARCH__
    atomicMin(reinterpret_cast<long long*>(&value), index);
#else
    const std::atomic_ref<Index> shared(value);
    for (Index seen = shared.load(); index < seen && !shared.compare_exchange_weak(seen, index);) {
    }
#endif
  }
};

}  // namespace lafem::detail
