#include <lafem/arch/csr_product.hpp>
#include <lafem/arch/generic/chunks.hpp>
#include <lafem/util/parallel.hpp>

#include <array>

namespace lafem::detail::generic {
namespace {

constexpr Index row_grain = 128;
constexpr Index prefetch_entries = 256;  // the hardware's prefetcher stops at each page's end

/// Four partial sums, so that the additions overlap.
template <class V, class T>
T row_sum(const V* values, const Column* indices, const T* x, Index k, Index end) {
  std::array<T, 4> sum{};
  for (; k + 4 <= end; k += 4) {
    __builtin_prefetch(values + k + prefetch_entries);
    __builtin_prefetch(indices + k + prefetch_entries);
    for (int i = 0; i < 4; ++i) sum[i] += times(values[k + i], x[indices[k + i]]);
  }
  for (; k < end; ++k) sum[0] += times(values[k], x[indices[k]]);
  return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

template <class V, class T>
Sum<Wide<T>> multiply_rows(const CsrProduct& product, Index first_row, Index end_row) {
  const CsrView a = product.a;
  const auto* x = static_cast<const T*>(product.x);
  RowFinisher<T> finish(product);
  for (Index row = first_row, begin = a.offsets[row]; row < end_row; ++row) {
    const Index end = a.offsets[row + 1];
    finish(row, row_sum(static_cast<const V*>(a.values), a.indices, x, begin, end));
    begin = end;
  }
  return finish.dot;
}

}  // namespace

void csr_product(const CsrProduct& product, Format vectors) {
  with_product_types(product.a.format, vectors, [&]<class V, class T>(V, T) {
    const Chunks chunks(product.a.rows, row_grain);
    std::array<Sum<Wide<T>>, Chunks::most> partials;
    parallel_for(chunks.count(), schedule_for(product.a.bytes(), Schedule::dynamic), [&](Index chunk) {
      partials[chunk] = multiply_rows<V, T>(product, chunks.begin(chunk), chunks.end(chunk));
    });
    if (product.dot == nullptr) return;
    Sum<Wide<T>> total{};
    for (Index chunk = 0; chunk < chunks.count(); ++chunk) total.merge(partials[chunk]);
    *product.dot = total.result();
  });
}

}  // namespace lafem::detail::generic
