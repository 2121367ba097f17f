// Patterns whose entries point into another matrix's values. Building one waits.
#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail {

struct Expansion {
  CsrStorage pattern;
  IndexArray places;  ///< none if the entries lie in order

  /// As a matrix of its own; with no places, on the same values.
  CsrStorage gather(const Buffer& values, Format format, bool conjugated = false) const;

  Expansion transposed() const;
};

namespace arch {

/// Runs a task that has a RowWriter `out`. With a `value_count`, the places are wanted too.
template <class Task>
Expansion write_rows(const Context& context, Index rows, Index columns, Task task, Index value_count = 0) {
  const Array<Index> lengths(context, rows + 1);
  task.out = {lengths};
  for_each(context, rows, task);
  Expansion result{CsrStorage::with_lengths(context, columns, lengths)};
  if (value_count > 0) result.places = {context, result.pattern.nonzeros, value_count};
  task.out = {lengths, result.pattern.columns_to_fill(), result.places.slots()};
  if (result.pattern.nonzeros > 0) for_each(context, rows, task);
  return result;
}

/// 0, 1, ..., count - 1
Array<Column> numbers_up_to(const Context& context, Index count);

/// `rows` rows of `length` entries each, on these indices.
CsrStorage even_rows(const Context& context, Index rows, Index columns, Index length, Buffer indices);

}  // namespace arch

}  // namespace lafem::detail
