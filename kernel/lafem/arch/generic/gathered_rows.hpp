// What the CPU's sparse products share. In Gustavson's method each thread has an array with a slot for every
// column.
#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <vector>

namespace lafem::detail::generic {

inline constexpr Index row_grain = 256;

/// Zeros, of which pages that stay untouched cost nothing.
template <class Item>
auto lazy_zeros(Index count) {
  std::unique_ptr<Item[], decltype(&std::free)> items(
      static_cast<Item*>(std::calloc(count + 1, sizeof(Item))), std::free);
  if (!items) throw std::bad_alloc();
  return items;
}

/// Each thread calls make_worker() once, and then worker(first row, end row) for chunks that mostly follow
/// each other, so that it touches few of its slots.
template <class MakeWorker>
void on_row_chunks(Index rows, const MakeWorker& make_worker) {
  const Index chunks = divide_up(rows, row_grain);
  const Index threads = smaller<Index>(thread_count(), chunks);
  const Index at_once = divide_up(chunks, 8 * larger<Index>(threads, 1));
  std::atomic<Index> next = 0;
  parallel_for(threads, Schedule::even, [&](Index /*thread*/) {
    auto worker = make_worker();
    for (Index first = next.fetch_add(at_once); first < chunks; first = next.fetch_add(at_once)) {
      for (Index chunk = first; chunk < smaller(chunks, first + at_once); ++chunk)
        worker(chunk * row_grain, smaller(rows, (chunk + 1) * row_grain));
    }
  });
}

/// The columns that a row has met, each once.
class ColumnSet {
 public:
  explicit ColumnSet(Index columns)
      : last_row_(lazy_zeros<int>(columns)), found_(lazy_zeros<Column>(columns)) {}

  /// With no branch, which would be mispredicted.
  void add(Index row, const Column* first, const Column* end) {
    const auto stamp = static_cast<int>(row + 1);
    for (; first < end; ++first) {
      const Column column = *first;
      found_[count_] = column;
      count_ += last_row_[column] != stamp ? 1 : 0;
      last_row_[column] = stamp;
    }
  }

  /// Appends them in rising order, and is empty again. Returns their count.
  Index move_to(std::vector<Column>& columns) {
    const std::size_t first = columns.size();
    columns.insert(columns.end(), found_.get(), found_.get() + count_);
    if (count_ > 32) {
      std::sort(columns.begin() + first, columns.end());
    } else {  // by ranks, again with no branch
      for (Index i = 0; i < count_; ++i) {
        int rank = 0;
        for (Index k = 0; k < count_; ++k) rank += found_[k] < found_[i] ? 1 : 0;
        columns[first + rank] = found_[i];
      }
    }
    return std::exchange(count_, 0);
  }

 private:
  decltype(lazy_zeros<int>(0)) last_row_;
  decltype(lazy_zeros<Column>(0)) found_;
  Index count_ = 0;
};

/// Joins the chunks' items, given each row's offset, and frees them.
template <class Item>
void join_chunks(Item* all, const Index* offsets, std::vector<std::vector<Item>>& chunks) {
  parallel_for(std::ssize(chunks), Schedule::even, [&](Index chunk) {
    std::ranges::copy(std::exchange(chunks[chunk], {}), all + offsets[chunk * row_grain]);
  });
  if (chunks.size() >= 64) return_free_host_memory();
}

}  // namespace lafem::detail::generic
