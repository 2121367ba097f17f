#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail::generic {

template <class Task>
void BuiltTask<Task>::run(Index count, const Task& task) {
  constexpr Index grain = 2048;
  parallel_ranges(count, grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) task(i);
  });
}

}  // namespace lafem::detail::generic
