#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/util/parallel.hpp>

#include <numeric>

namespace lafem::detail::generic {

void prefix_sums(Index* items, Index count) { std::exclusive_scan(items, items + count, items, Index{0}); }

/// A counting sort in which each thread passes over all keys and keeps those of its own range.
void group_by_key(const Groups& groups, const Column* keys, Index count, Index extent) {
  const Index threads = schedule_for(count * Index{sizeof(Column)}) == Schedule::serial ? 1 : thread_count();
  const auto each_key = [&](const auto& take) {
    parallel_ranges(extent, larger<Index>(divide_up(extent, threads), 1), [&](Index first, Index end) {
      for (Index k = 0; k < count; ++k) {
        if (keys[k] >= first && keys[k] < end) take(keys[k], k);
      }
    });
  };
  std::vector<Index> next(extent + 1);
  each_key([&](Index key, Index /*place*/) { ++next[key]; });
  prefix_sums(next.data(), extent + 1);
  for (Index key = 0; key <= extent; ++key) groups.offsets.slots().set(key, next[key]);
  each_key([&, places = groups.places.slots()](Index key, Index place) { places.set(next[key]++, place); });
}

}  // namespace lafem::detail::generic
