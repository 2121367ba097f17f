// The library's one use of OpenMP.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail {

enum class Schedule {
  serial,   ///< too little work to wake the threads
  even,     ///< equal tasks: each thread takes the same run every time, and finds it in its cache
  dynamic,  ///< unequal tasks: threads take the next free one
};

/// Threads pay from about this much memory traffic.
inline constexpr Index threaded_bytes = Index{256} * 1024;

constexpr Schedule schedule_for(Index bytes, Schedule threaded = Schedule::even) {
  return bytes < threaded_bytes ? Schedule::serial : threaded;
}

/// OpenMP's number for the calling thread. Unless OMP_NUM_THREADS is set, it is at most the control group's
/// quota of cores; and it is 1 after a fork, which OpenMP's threads do not survive.
int thread_count();

/// A parallel loop of another library's has waited so long for a thread that was not running.
void note_stall(double seconds);

/// Returns `threads`, or fewer for a moment after other processes were seen on the same cores.
int uncrowded(int threads);

/// Caps the threads of the library's loops, whichever thread calls them. OpenMP's own number stays as it is.
void limit_threads(int most);

/// While it lives, OpenMP's users on the calling thread, such as OpenBLAS, run on that thread alone.
class OneThread {
 public:
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread();

 private:
  int before_;
};

void run_tasks(Index count, Schedule schedule, void (*task)(const void*, Index), const void* closure,
               int threads);

/// Calls task(0) ... task(count - 1). If some throw, the exception of the first among them is rethrown.
template <class Task>
void parallel_for(Index count, Schedule schedule, const Task& task, int most_threads = 0) {
  run_tasks(
      count, schedule, [](const void* closure, Index i) { (*static_cast<const Task*>(closure))(i); }, &task,
      most_threads);
}

/// Calls task(begin, end) on runs of at most `grain` that cover 0 ... count - 1.
template <class Task>
void parallel_ranges(Index count, Index grain, const Task& task) {
  parallel_for(divide_up(count, grain), Schedule::even,
               [&](Index i) { task(i * grain, smaller(count, (i + 1) * grain)); });
}

}  // namespace lafem::detail
