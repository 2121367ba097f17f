#include <lafem/arch/engine/across_ranks.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::detail {

void reduce_across(const Queue& queue, std::span<const Partial> results, Index entries) {
  Device& device = queue.device;
  const Activity activity(device, "allreduce");
  std::vector<Cell> cells(results.size());
  for (std::size_t i = 0; i < cells.size(); ++i) device.copy(&cells[i], results[i].cell, sizeof(Cell));
  device.synchronize();

  if (std::ranges::all_of(results, [](const Partial& result) { return result.merge == Merge::sum; })) {
    queue.ranks->sum({&cells[0].re, 2 * cells.size()});
  } else {
    std::vector<Tally> tallies(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) tallies[i] = {cells[i], results[i].merge, entries};
    queue.ranks->reduce(tallies);
    std::ranges::transform(tallies, cells.begin(), &Tally::value);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) device.copy(results[i].cell, &cells[i], sizeof(Cell));
}

Pending start_sums_across(const Queue& queue, void* sums, Index count, Index runs, Index pitch) {
  if (queue.ranks == nullptr || count * runs == 0 || queue.has_halted()) return [] {};
  Device& device = queue.device;
  const auto terms = std::make_shared<std::vector<double>>(count * runs);
  const Index run_bytes = count * Index{sizeof(double)};
  const Index pitch_bytes = larger(run_bytes, pitch * Index{sizeof(double)});
  device.copy_runs(terms->data(), run_bytes, sums, pitch_bytes, run_bytes, runs);
  device.synchronize();
  return [=, &device, finish = queue.ranks->start_sum(*terms, true)] {
    const Activity activity(device, "allreduce");
    finish();
    device.copy_runs(sums, pitch_bytes, terms->data(), run_bytes, run_bytes, runs);
  };
}

Index entries_before(const Queue& queue, Index own) {
  if (queue.ranks == nullptr) return 0;
  std::vector<Index> all(queue.ranks->count);
  queue.ranks->all_gather(all.data(), &own, sizeof own);
  return std::accumulate(all.begin(), all.begin() + queue.ranks->rank, Index{0});
}

}  // namespace lafem::detail
