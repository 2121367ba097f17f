#include <lafem/arch/sparse/triangular.hpp>
#include <lafem/util/parallel.hpp>

#include <numeric>

namespace lafem::detail {
namespace {

/// Longer runs would leave a plane grid with one line in each front.
constexpr Index longest_run = 64;

/// The threads meet after each front, which takes as long as a few thousand entries.
constexpr Index least_front_entries = 4096;

/// Short runs jump through memory, and then a row takes about four times as long.
constexpr Index streaming_run = 16;
constexpr int threads_for_short_runs = 6;

}  // namespace

Wavefronts::Wavefronts(const SparseTriangle& t) : rows_(t.a.rows) {
  std::vector<Run> runs;
  std::vector<Column> fronts;  // of each run
  std::vector<Column> run_of_turn(rows_);
  Index entries = 0;
  for (Column turn = 0; turn < rows_; ++turn) {
    const Index row = t.row_in_turn(turn);
    const auto last = static_cast<Column>(runs.size()) - 1;
    Column needed = 0;  // by the runs before the last
    bool needs_last = false;
    bool follows = false;
    for (Index k = t.begin(row); k < t.end(row); ++k, ++entries) {
      const Index other = t.row_in_turn(t.a.indices[k]);
      if (run_of_turn[other] != last) needed = larger(needed, fronts[run_of_turn[other]] + 1);
      needs_last = needs_last || run_of_turn[other] == last;
      follows = follows || other == turn - 1;
    }
    if (last >= 0 && turn - runs[last].begin < longest_run &&
        (follows || (!needs_last && needed == fronts[last]))) {
      runs[last].end = turn + 1;
      fronts[last] = larger(fronts[last], needed);
    } else {
      runs.push_back({turn, turn + 1});
      fronts.push_back(needs_last ? larger(needed, fronts[last] + 1) : needed);
    }
    run_of_turn[turn] = static_cast<Column>(runs.size()) - 1;
  }

  const Index count = runs.empty() ? 1 : std::ranges::max(fronts) + 1;
  if (entries < least_front_entries * count) return;
  least_threads_ = rows_ >= streaming_run * std::ssize(runs) ? 2 : threads_for_short_runs;
  starts_.resize(count + 1);
  for (const Column front : fronts) ++starts_[front];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  runs_.resize(runs.size());
  for (std::size_t k = runs.size(); k-- > 0;) runs_[--starts_[fronts[k]]] = runs[k];
}

void Wavefronts::sweep(const std::function<void(Index, Index)>& take) const {
  const int threads = thread_count();
  if (threads < least_threads_) return take(0, rows_);
  for (std::size_t front = 0; front + 1 < starts_.size(); ++front) {
    const Index count = starts_[front + 1] - starts_[front];
    const Index shares = smaller<Index>(count, threads);
    parallel_for(shares, Schedule::even, [&](Index share) {
      for (Index k = count * share / shares; k < count * (share + 1) / shares; ++k)
        take(runs_[starts_[front] + k].begin, runs_[starts_[front] + k].end);
    });
  }
}

}  // namespace lafem::detail
