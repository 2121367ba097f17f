#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::detail::generic {
namespace {

/// The fewest items that are worth a thread.
constexpr Index list_grain = Index{1} << 15;

/// A run of the list of keys, which one thread sorts.
struct KeyRun {
  Index span() const { return high - low; }

  Index first;
  Index end;
  Index low;                  ///< its least key
  Index high;                 ///< past its greatest
  std::vector<Index> next{};  ///< a counter for each key between these
};

/// A run for each thread. The keys of a mesh's matrix lie close together in each; where they do not, there
/// are fewer runs, so that the counters take no more memory than the list.
std::vector<KeyRun> runs_of(const Column* keys, Index count) {
  const Index length = larger(divide_up(count, thread_count()), list_grain);
  std::vector<KeyRun> runs(divide_up(count, length));
  parallel_ranges(count, length, [&](Index first, Index end) {
    Column low = keys[first];
    Column high = low;
    for (Index k = first; k < end; ++k) low = smaller(low, keys[k]), high = larger(high, keys[k]);
    runs[first / length] = {first, end, low, high + Index{1}};
  });
  const auto counters = [&] {
    return std::transform_reduce(runs.begin(), runs.end(), Index{0}, std::plus{}, std::mem_fn(&KeyRun::span));
  };
  while (runs.size() > 1 && counters() > count) {
    for (std::size_t k = 0; k < runs.size(); k += 2) {
      const KeyRun& left = runs[k];
      const KeyRun& right = runs[smaller(k + 1, runs.size() - 1)];
      runs[k / 2] = {left.first, right.end, smaller(left.low, right.low), larger(left.high, right.high)};
    }
    runs.resize((runs.size() + 1) / 2);
  }
  return runs;
}

}  // namespace

void prefix_sums(Index* items, Index count) {
  const Chunks chunks(count, list_grain);
  std::vector<Index> starts(chunks.count() + 1);
  parallel_for(chunks.count() - 1, Schedule::even, [&](Index chunk) {
    starts[chunk + 1] = std::reduce(items + chunks.begin(chunk), items + chunks.end(chunk));
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  parallel_for(chunks.count(), Schedule::even, [&](Index chunk) {
    Index* const first = items + chunks.begin(chunk);
    std::exclusive_scan(first, items + chunks.end(chunk), first, starts[chunk]);
  });
}

/// A counting sort.
void group_by_key(const Groups& groups, const Column* keys, Index count, Index extent) {
  std::vector<KeyRun> runs = runs_of(keys, count);
  parallel_for(std::ssize(runs), Schedule::even, [&](Index i) {
    KeyRun& run = runs[i];
    run.next.resize(run.span());
    for (Index k = run.first; k < run.end; ++k) ++run.next[keys[k] - run.low];
  });

  // Within a group, each run's places follow those of the runs before it.
  std::vector<Index> starts(extent + 1);
  parallel_ranges(extent, list_grain, [&](Index first, Index end) {
    for (KeyRun& run : runs) {
      for (Index key = larger(first, run.low); key < smaller(end, run.high); ++key)
        starts[key] += std::exchange(run.next[key - run.low], Index{starts[key]});
    }
  });
  prefix_sums(starts.data(), extent + 1);
  parallel_ranges(extent + 1, list_grain, [&](Index first, Index end) {
    for (Index key = first; key < end; ++key) groups.offsets.slots().set(key, starts[key]);
  });
  parallel_for(std::ssize(runs), Schedule::even, [&, places = groups.places.slots()](Index i) {
    KeyRun& run = runs[i];
    for (Index key = run.low; key < run.high; ++key) run.next[key - run.low] += starts[key];
    for (Index k = run.first; k < run.end; ++k) places.set(run.next[keys[k] - run.low]++, k);
  });
}

}  // namespace lafem::detail::generic
