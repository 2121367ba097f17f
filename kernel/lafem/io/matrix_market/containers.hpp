// From a file's entries to containers.
#pragma once

#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/io/matrix_market/body.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {

/// A sparse matrix that is being built takes so many bytes for each row: its offset, and a copy in 32 bits.
inline constexpr double bytes_per_sparse_row = sizeof(Index) + sizeof(std::int32_t);

template <class V>
bool is_plus_zero(V value) {
  return value == V{} && !std::signbit(std::real(value)) && !std::signbit(std::imag(value));
}

/// Entries that come row by row are the CSR arrays already.
template <class V>
void adopt_rows(CsrBuilder<V>& builder, const MarketEntries<V>& entries) {
  const Column* const first = entries.rows.template as<Column>();
  const Column* const last = first + entries.header.entries;
  parallel_ranges(entries.header.rows, Index{1} << 14, [&](Index begin, Index end) {
    const Column* entry = std::lower_bound(first, last, begin);
    for (Index row = begin; row < end; ++row) {
      while (entry != last && *entry == row) ++entry;
      builder.offsets()[row + 1] = entry - first;
    }
  });
  builder.adopt(entries.columns, entries.values);
}

/// All entries, column by column, on the host.
template <class V>
DenseVector<V> spread_out(const MarketEntries<V>& entries) {
  const MatrixMarketHeader& header = entries.header;
  const Context host(Backend::generic);
  const Index size = header.rows * header.columns;
  if (header.layout == Layout::array && header.symmetry == Symmetry::general)
    return Containers::vector<V>(host, entries.values, size);

  DenseVector<V> dense(host, size);
  entries.each([&](Index row, Index column, const V& value) {
    V& entry = dense.data()[row + column * header.rows];
    entry = header.field == Field::pattern || is_plus_zero(entry) ? value : entry + value;  // keeps a lone -0
  });
  return dense;
}

/// The same in a Context, and rounded to T.
template <class T>
DenseVector<T> dense_from(const MarketEntries<Number<T>>& entries, const Context& context) {
  const DenseVector<Number<T>> wide = spread_out(entries);
  DenseVector<T> rounded(context, wide.size(), uninitialized);
  rounded.copy(wide);
  return rounded;
}

template <class T>
SparseMatrixCSR<T> sparse_from(MarketEntries<Number<T>> entries, const Context& context) {
  using V = Number<T>;
  const MatrixMarketHeader header = entries.header;
  CsrBuilder<T> builder(header.rows, header.columns);
  const bool is_array = header.layout == Layout::array;
  const bool ready =
      is_same<T, V> && !is_array && header.symmetry == Symmetry::general && entries.rows_ascend;
  if (!ready) {
    builder.scatter(header.entries, [&](const auto& take) {
      entries.each([&](Index row, Index column, const V& value) {
        const bool is_gap = is_array && is_plus_zero(row < column ? mirrored(header.symmetry, value) : value);
        if (!is_gap) take(row, column, static_cast<T>(value));
      });
    });
  } else if constexpr (is_same<T, V>) {
    adopt_rows(builder, entries);
  }
  entries = {};

  SparseMatrixCSR<T> matrix = std::move(builder).finish(context);
  if (header.field == Field::pattern) matrix.values().fill(1.0);  // also where an entry is listed twice
  return matrix;
}

}  // namespace lafem::detail
