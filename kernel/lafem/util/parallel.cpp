#include <lafem/util/control_group.hpp>
#include <lafem/util/crowding.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/float_traps.hpp>
#include <lafem/util/parallel.hpp>

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <exception>

namespace lafem::detail {
namespace {

std::atomic<int> thread_limit = INT_MAX;
thread_local Crowding crowding;

/// From the start, since the program's own use of OpenMP leaves a child without threads just as ours does.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { thread_limit = 1; });

int quota() {
  static const Index cores =
      environment("OMP_NUM_THREADS").empty() ? ControlGroup().cores().value_or(INT_MAX) : INT_MAX;
  return static_cast<int>(smaller<Index>(cores, INT_MAX));
}

/// With this policy the user says that the cores are the program's own.
bool owns_cores() {
  static const bool says_so =
      environment("OMP_WAIT_POLICY") == "active" || environment("OMP_WAIT_POLICY") == "ACTIVE";
  return says_so;
}

/// The latest of some threads' times. Those soon after the start are not kept, since in a short loop the
/// threads would spend longer on passing it around than on their work.
class LatestTime {
 public:
  explicit LatestTime(double start) : start_(start) {}

  void note_now() {
    const double passed = omp_get_wtime() - start_;
    if (passed < negligible_seconds) return;
    for (double known = 0; known < passed && !passed_.compare_exchange_weak(known, passed);) {
    }
  }

  double after_start() const { return passed_; }

 private:
  static constexpr double negligible_seconds = 1e-4;

  double start_;
  std::atomic<double> passed_ = 0;
};

}  // namespace

int thread_count() {
  if (omp_in_parallel() != 0 || omp_get_max_active_levels() == 0) return 1;
  return smaller(smaller(omp_get_max_threads(), omp_get_thread_limit()),
                 smaller(quota(), thread_limit.load(std::memory_order_relaxed)));
}

void note_stall(double seconds) {
  if (!owns_cores()) crowding.note(seconds, omp_get_wtime());
}

int uncrowded(int threads) { return crowding.threads(threads, omp_get_wtime()); }

void limit_threads(int most) {
  if (most < thread_limit) thread_limit = most;
}

OneThread::OneThread() : before_(omp_get_max_threads()) { omp_set_num_threads(1); }
OneThread::~OneThread() { omp_set_num_threads(before_); }

void run_tasks(Index count, Schedule schedule, void (*task)(const void*, Index), const void* closure,
               int threads) {
  threads = schedule == Schedule::serial || count < 2
                ? 1
                : smaller(threads > 0 ? threads : INT_MAX, uncrowded(thread_count()));
  if (threads == 1) {
    const WithoutTraps masked;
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
  const double start = omp_get_wtime();
  LatestTime arrival(start);
  LatestTime departure(start);
#pragma omp parallel num_threads(threads)
  {
    const WithoutTraps masked;
    arrival.note_now();
    if (schedule == Schedule::even) {  // NOLINT(bugprone-branch-clone): the pragmas differ
#pragma omp for schedule(static) nowait
      for (Index i = 0; i < count; ++i) attempt(i);
    } else {
#pragma omp for schedule(guided) nowait
      for (Index i = 0; i < count; ++i) attempt(i);
    }
    departure.note_now();
  }
  note_stall(arrival.after_start() + (omp_get_wtime() - start) - departure.after_start());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lafem::detail
