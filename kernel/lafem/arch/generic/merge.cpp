// Gustavson's method: each thread has an array with a slot for every column.
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <cstdlib>

namespace lafem::detail::generic {
namespace {

constexpr Index row_grain = 256;

/// Calls task(slots, chunk) for each chunk. The slots start at zero, and pages that stay so cost nothing.
template <class Task>
void with_slots(Index chunks, Index columns, const Task& task) {
  std::atomic<Index> next = 0;
  parallel_for(smaller<Index>(thread_count(), chunks), Schedule::even, [&](Index /*worker*/) {
    const std::unique_ptr<int[], decltype(&std::free)> slots(
        static_cast<int*>(std::calloc(columns + 1, sizeof(int))), std::free);
    if (!slots) throw std::bad_alloc();
    for (Index chunk = next++; chunk < chunks; chunk = next++) task(slots.get(), chunk);
  });
}

/// Calls take(column, whether it is the row's first) for each term of a row of A B.
template <class Take>
void each_column(const CsrView& a, const CsrView& b, Index row, int* last_row, const Take& take) {
  const auto stamp = static_cast<int>(row + 1);
  for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
    for (Index m = b.offsets[a.indices[k]], stop = b.offsets[a.indices[k] + 1]; m < stop; ++m)
      take(b.indices[m], std::exchange(last_row[b.indices[m]], stamp) != stamp);
  }
}

}  // namespace

CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b) {
  const Index chunks = divide_up(a.rows, row_grain);
  const Array<Index> lengths(context, a.rows + 1);
  std::vector<std::vector<Column>> found(chunks);
  with_slots(chunks, b.columns, [&, a, b](int* last_row, Index chunk) {
    std::vector<Column> columns(1024);
    std::size_t count = 0;
    for (Index row = chunk * row_grain; row < smaller(a.rows, (chunk + 1) * row_grain); ++row) {
      const std::size_t first = count;
      each_column(a, b, row, last_row, [&](Column column, bool is_new) {
        if (count == columns.size()) columns.resize(2 * count);
        columns[count] = column;
        count += is_new ? 1 : 0;  // a branch here would be mispredicted
      });
      std::sort(columns.data() + first, columns.data() + count);
      lengths[row] = static_cast<Index>(count - first);
    }
    found[chunk].assign(columns.data(), columns.data() + count);
  });
  CsrStorage c = CsrStorage::with_lengths(context, b.columns, lengths);
  parallel_for(chunks, Schedule::even, [&](Index chunk) {
    std::ranges::copy(std::exchange(found[chunk], {}), c.columns_to_fill() + lengths[chunk * row_grain]);
  });
  return c;
}

template <class V, template <class> class Terms>
void add_terms(const CsrView& c, const Terms<V>& terms, FirstIndex* outside) {
  with_slots(divide_up(terms.rows(), row_grain), c.columns, [c, terms, outside](int* slots, Index chunk) {
    for (Index task = chunk * row_grain; task < smaller(terms.rows(), (chunk + 1) * row_grain); ++task) {
      const Index row = terms.row(task);
      const Column* const columns = c.indices + c.offsets[row];
      const auto length = static_cast<int>(c.length(row));
      V* const values = c.values != nullptr ? &c.value<V>(c.offsets[row] * terms.width()) : nullptr;
      for (int i = 0; i < length; ++i) slots[columns[i]] = i + 1;

      for (Index k = terms.sources()[row], end = terms.sources()[row + 1]; k < end; ++k) {
        const auto source = terms.source(k);
        for (int m = 0; m < source.count; ++m) {
          const Index slot = slots[terms.column(source, m)] - 1;
          if (slot < 0) {
            if (outside != nullptr) outside->note(terms.place(row, k, m));
          } else if (values != nullptr) {
            for (int part = 0; part < terms.width(); ++part)
              values[slot * terms.width() + part] += terms.value(source, m, part);
          }
        }
      }
      for (int i = 0; i < length; ++i) slots[columns[i]] = 0;
    }
  });
}

template void add_terms(const CsrView&, const ProductTerms<float>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<double>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<Complex<double>>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<float>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<double>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<Complex<double>>&, FirstIndex*);

}  // namespace lafem::detail::generic
