#include <lafem/util/parallel.hpp>

#include <omp.h>

#include <atomic>
#include <climits>
#include <exception>

namespace lafem::detail {

namespace {
std::atomic<int> thread_limit = INT_MAX;
}

int thread_count() {
  return omp_in_parallel() != 0
             ? 1
             : smaller(omp_get_max_threads(), thread_limit.load(std::memory_order_relaxed));
}

void limit_threads(int most) {
  if (most < thread_limit) thread_limit = most;
  omp_set_num_threads(smaller(most, omp_get_max_threads()));
}

OneThread::OneThread() : before_(omp_get_max_threads()) { omp_set_num_threads(1); }
OneThread::~OneThread() { omp_set_num_threads(before_); }

void run_tasks(Index count, Schedule schedule, void (*task)(const void*, Index), const void* closure,
               int threads) {
  threads = schedule == Schedule::serial || count < 2
                ? 1
                : (threads > 0 ? smaller(threads, thread_count()) : thread_count());
  if (threads == 1) {
    for (Index i = 0; i < count; ++i) task(closure, i);
    return;
  }

  std::exception_ptr failure;
  Index failed_task = count;
  const auto attempt = [&](Index i) {
    try {
      task(closure, i);
    } catch (...) {
#pragma omp critical(lafem_task_failure)
      if (i < failed_task) {
        failed_task = i;
        failure = std::current_exception();
      }
    }
  };
  if (schedule == Schedule::even) {  // NOLINT(bugprone-branch-clone): the pragmas differ
#pragma omp parallel for schedule(static) num_threads(threads)
    for (Index i = 0; i < count; ++i) attempt(i);
  } else {
#pragma omp parallel for schedule(guided) num_threads(threads)
    for (Index i = 0; i < count; ++i) attempt(i);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lafem::detail
