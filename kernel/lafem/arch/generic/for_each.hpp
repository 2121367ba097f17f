#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail::generic {

template <class Task>
void BuiltTask<Task>::run(Index count, const Task& task) {
  constexpr Index grain = 2048;
  parallel_ranges(count, grain, [&](Index begin, Index end) {
    const Task own = task;  // which no store can reach, so that it stays in registers
    for (Index i = begin; i < end; ++i) own(i);
  });
}

template <template <class> class Task>
void BuiltTasks<Task>::run(Index count, Format format, const void* task) {
  with_task<Task>(format, task,
                  [&]<class Typed>(const Typed& typed) { BuiltTask<Typed>::run(count, typed); });
}

}  // namespace lafem::detail::generic
