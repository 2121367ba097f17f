#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail::generic {

/// On a copy of the task, which no store can reach, so that it stays in registers.
template <class Task>
[[gnu::flatten]] void run_range(const Task task, Index begin, Index end) {
  for (Index i = begin; i < end; ++i) task(i);
}

template <class Task>
void BuiltTask<Task>::run(Index count, const Task& task) {
  Index grain = 2048;
  if constexpr (requires { Task::grain; }) grain = Task::grain;
  auto loop = run_range<Task>;
  if constexpr (requires { Task::gains_by_avx2; }) {
    if (instruction_set() != InstructionSet::baseline) loop = Avx2::call<run_range<Task>>;
  }
  parallel_ranges(count, grain, [&](Index begin, Index end) { loop(task, begin, end); });
}

template <template <class> class Task>
void BuiltTasks<Task>::run(Index count, Format format, const void* task) {
  with_task<Task>(format, task,
                  [&]<class Typed>(const Typed& typed) { BuiltTask<Typed>::run(count, typed); });
}

}  // namespace lafem::detail::generic
