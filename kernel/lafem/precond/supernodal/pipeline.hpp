#pragma once

#include <lafem/precond/supernodal/layout.hpp>
#include <lafem/util/parallel.hpp>

#include <atomic>

namespace lafem::detail::supernodal {

/// One pass over a Layout's tasks on all threads. A thread takes the next task, and waits for an earlier one
/// only when it needs its result; so work on a panel overlaps that on its last sources (Demmel, Gilbert and
/// Li, 1999).
class Pipeline {
 public:
  enum Direction { to_root, from_root };

  explicit Pipeline(const Layout& layout) : layout_(layout), is_done_(layout.tasks.size()) {}

  /// Each thread calls make_worker() once, and then the worker with each task that it takes. Only the former
  /// may throw.
  template <class MakeWorker>
  void run(Direction direction, const MakeWorker& make_worker) {
    const Index count = std::ssize(layout_.tasks);
    std::atomic<Index> taken = 0;
    parallel_for(smaller<Index>(thread_count(), count), Schedule::even, [&](Index /*thread*/) {
      auto worker = make_worker();
      for (Index next = taken++; next < count; next = taken++) {
        const Index task = direction == to_root ? next : count - 1 - next;
        worker(layout_.tasks[task]);
        is_done_[task] = 1;
        is_done_[task].notify_all();
      }
    });
  }

  /// Returns when the pass is through with a panel that the work on another needs.
  void await(const Panel& needed, const Panel& waiting) const {
    if (needed.task != waiting.task) is_done_[needed.task].wait(0);
  }

 private:
  const Layout& layout_;
  std::vector<std::atomic<int>> is_done_;
};

}  // namespace lafem::detail::supernodal
