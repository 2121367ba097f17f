#pragma once

#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/util/parallel.hpp>

#include <utility>

namespace lafem::detail {

/// Puts a CSR matrix together on the host, from rows that may be unsorted and repeat columns.
template <class T>
class CsrBuilder {
 public:
  /// With no entries. The shape is taken as checked.
  CsrBuilder(Index rows, Index columns);

  /// rows + 1 of them, for the caller to set before allocate() or adopt().
  Index* offsets() { return offsets_.as<Index>(); }

  /// Makes room for the entries that the offsets promise, for the caller to fill.
  void allocate();
  Column* indices() { return indices_.as<Column>(); }
  T* values() { return values_.as<T>(); }

  /// Takes over filled arrays on the host instead.
  void adopt(Buffer indices, Buffer values);

  /// Does all of that for entries in any order. each_entry(take) calls take(row, column, value) for all of
  /// about `count` entries, in the same order every time; the entries of a row keep that order.
  template <class EachEntry>
  void scatter(Index count, const EachEntry& each_entry);

  /// Sorts the rows, sums repeated columns, and moves the matrix to its Context.
  SparseMatrixCSR<T> finish(const Context& context) &&;

 private:
  bool sort_rows();
  void sum_repeats();

  Context host_{Backend::generic};
  Index rows_;
  Index columns_;
  Buffer offsets_;
  Buffer indices_;
  Buffer values_;
};

/// A counting sort in which each thread passes over all entries and keeps those of its own rows: no atomics,
/// no memory for each thread, and the order is kept.
template <class T>
template <class EachEntry>
void CsrBuilder<T>::scatter(Index count, const EachEntry& each_entry) {
  const Index threads = schedule_for(count * Index{sizeof(T)}) == Schedule::serial ? 1 : thread_count();
  const auto in_parallel = [&](const auto& take) {
    parallel_ranges(rows_, larger<Index>(divide_up(rows_, threads), 1), [&](Index first, Index end) {
      each_entry([=](Index row, Index column, const T& value) {
        if (row >= first && row < end) take(row, column, value);
      });
    });
  };

  // next[row] is first the row's length, then its next free place, and in the end the following row's offset.
  Index* const next = offsets() + 1;
  in_parallel([=](Index row, Index /*column*/, const T& /*value*/) { ++next[row]; });
  Index total = 0;
  for (Index row = 0; row < rows_; ++row) total += std::exchange(next[row], total);

  adopt(Buffer(host_, total, sizeof(Column)), Buffer(host_, total, sizeof(T)));
  in_parallel([next, to_indices = indices(), to_values = values()](Index row, Index column, const T& value) {
    const Index k = next[row]++;
    to_indices[k] = static_cast<Column>(column);
    to_values[k] = value;
  });
}

}  // namespace lafem::detail
