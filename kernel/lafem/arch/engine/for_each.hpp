// The engine's plain loop, for work that is not entry by entry: a task holds its own pointers and is
// called once for each index, in any order. It has a `name` and `void operator()(Index) const`. A template
// over one entry type is built for ArithmeticTypes, unless it lists others as `Types`. One that
// is called for each row of a matrix may name it as `walked()`, which a GPU then reads faster. One whose
// calls take long may give a `grain`, the fewest of them that are worth a CPU thread. One that
// counts bits or calls fma may say `gains_by_avx2`, and is then compiled a second time, for processors with
// that.
#pragma once

#include <lafem/arch/engine/atomics.hpp>
#include <lafem/arch/engine/queue.hpp>

#include <limits>

namespace lafem::detail {

// A task's loop on each backend; see arch/lists.
namespace generic {
template <class Task>
struct BuiltTask {
  static void run(Index count, const Task& task);
};
template <template <class> class Task>
struct BuiltTasks {
  static void run(Index count, Format format, const void* task);
};
}  // namespace generic

namespace cuda {
template <class Task>
struct BuiltTask {
  static void run(const Queue& queue, Index count, const Task& task);
};
template <template <class> class Task>
struct BuiltTasks {
  static void run(const Queue& queue, Index count, Format format, const void* task);
};
}  // namespace cuda

template <class Task>
void for_each(const Queue& queue, Index count, const Task& task) {
  if (count == 0 || queue.has_halted()) return;
  const Activity activity(queue.device, Task::name);
  if (queue.device.is_host()) generic::BuiltTask<Task>::run(count, task);
  else if constexpr (has_cuda) cuda::BuiltTask<Task>::run(queue, count, task);
}

template <template <class> class Task, class S>
void for_each(const Queue& queue, Index count, const Task<S>& task) {
  if (count == 0 || queue.has_halted()) return;
  const Activity activity(queue.device, Task<S>::name);
  if (queue.device.is_host()) generic::BuiltTasks<Task>::run(count, tag_of<S>(), &task);
  else if constexpr (has_cuda) cuda::BuiltTasks<Task>::run(queue, count, tag_of<S>(), &task);
}

using ArithmeticTypes = List<float, double, Complex<float>, Complex<double>>;
using StorageTypes = List<Half, BFloat16, float, double, Complex<float>, Complex<double>>;
using WideTypes = List<double, Complex<double>>;

/// Calls visit(S{}) with the listed type that has this format.
template <class... S, class Visit>
void with_type(List<S...> /*types*/, Format format, const Visit& visit) {
  ((format == tag_of<S>() ? visit(S{}) : void()), ...);
}

/// Calls visit with a task whose type was erased.
template <template <class> class Task, class Visit>
void with_task(Format format, const void* task, const Visit& visit) {
  const auto typed = [&](auto entry) { visit(*static_cast<const Task<decltype(entry)>*>(task)); };
  if constexpr (requires { typename Task<double>::Types; })
    with_type(typename Task<double>::Types{}, format, typed);
  else with_type(ArithmeticTypes{}, format, typed);
}

/// The first index at which tasks found something, in the device's memory.
struct FirstIndex {
  static constexpr Index none = std::numeric_limits<Index>::max();
  Index value = none;

  bool found() const { return value != none; }
  Index or_minus_one() const { return found() ? value : -1; }

  LAFEM_HOST_DEVICE void note(Index index) { atomic_min(value, index); }
};

/// A team of one thread, for code that a GPU shares among several.
struct Alone {
  static constexpr int rank = 0;
  static constexpr int size = 1;
  LAFEM_HOST_DEVICE void sync() const {}
  template <class W>
  LAFEM_HOST_DEVICE W sum(W part) const {
    return part;
  }
};

}  // namespace lafem::detail
