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
#include <mutex>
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

  std::span<const Column> found() const { return {found_.get(), static_cast<std::size_t>(count_)}; }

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

  /// The same, and it moves those columns' sums to `values`, which leaves them zero.
  template <class W, class V>
  Index move_to(std::vector<Column>& columns, W* sums, std::vector<V>& values) {
    const Index length = move_to(columns);
    for (const Column column : std::span(columns).last(length))
      values.push_back(cast<V>(std::exchange(sums[column], W{})));
    return length;
  }

 private:
  decltype(lazy_zeros<int>(0)) last_row_;
  decltype(lazy_zeros<Column>(0)) found_;
  Index count_ = 0;
};

/// The items of each chunk of rows, until the rows' offsets are known. They lie in a few large blocks, whose
/// huge pages cost far fewer faults than a vector for each chunk would.
template <class Item>
class ChunkStore {
 public:
  ChunkStore(const Context& context, Index rows) : context_(context), chunks_(divide_up(rows, row_grain)) {}

  /// Takes the items of the chunk that starts at this row, and leaves the vector empty. For any thread.
  void take(Index first_row, std::vector<Item>& items) {
    std::ranges::copy(items, (chunks_[first_row / row_grain] = reserve(std::ssize(items))).begin());
    items.clear();
  }

  /// Joins them, given each row's offset, and frees them.
  void join(Item* all, const Index* offsets) {
    parallel_for(std::ssize(chunks_), Schedule::even,
                 [&](Index chunk) { std::ranges::copy(chunks_[chunk], all + offsets[chunk * row_grain]); });
    const bool were_large = block_bytes_ == largest_block;
    blocks_.clear();
    if (were_large) return_free_host_memory();
  }

 private:
  static constexpr Index largest_block = Index{8} << 20;

  std::span<Item> reserve(Index count) {
    const std::lock_guard lock(mutex_);
    if (std::ssize(free_) < count) {
      block_bytes_ = smaller(4 * block_bytes_, largest_block);
      const Index size = larger(count, block_bytes_ / Index{sizeof(Item)});
      free_ = {blocks_.emplace_back(context_, size).data(), static_cast<std::size_t>(size)};
    }
    return std::exchange(free_, free_.subspan(count)).first(count);
  }

  Context context_;
  std::vector<std::span<Item>> chunks_;
  std::vector<Array<Item>> blocks_;
  std::span<Item> free_;
  Index block_bytes_ = Index{8} << 10;
  std::mutex mutex_;
};

/// The rows of a matrix, whose lengths are not known beforehand.
template <class V>
class GatheredRows {
 public:
  /// Each thread calls make_appender() once, and then appender(row, columns, values), which appends the row
  /// to two vectors and returns its length.
  template <class MakeAppender>
  GatheredRows(const Context& context, Index rows, const MakeAppender& make_appender)
      : context_(context), lengths_(context, rows + 1), columns_(context, rows), values_(context, rows) {
    on_row_chunks(rows, [&] {
      return [&, append = make_appender(), indices = std::vector<Column>(), values = std::vector<V>()](
                 Index first, Index end) mutable {
        for (Index row = first; row < end; ++row) lengths_[row] = append(row, indices, values);
        columns_.take(first, indices);
        values_.take(first, values);
      };
    });
  }

  /// It uses up the rows. For a moment they are stored twice.
  CsrStorage joined(Index columns) {
    CsrStorage c = CsrStorage::with_lengths(context_, columns, lengths_);
    columns_.join(c.columns_to_fill(), lengths_);
    c = c.with_values(tag_of<V>());
    values_.join(c.values.as<V>(), lengths_);
    return c;
  }

 private:
  Context context_;
  Array<Index> lengths_;
  ChunkStore<Column> columns_;
  ChunkStore<V> values_;
};

}  // namespace lafem::detail::generic
