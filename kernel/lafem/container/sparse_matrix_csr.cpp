#include <lafem/arch/csr_check.hpp>
#include <lafem/arch/csr_product.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/csr_builder.hpp>
#include <lafem/container/sparse_matrix_csr.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem {

using detail::ArithmeticEntry;
using detail::Buffer;
using detail::Column;
using detail::fail;

namespace {

constexpr Index entry_grain = Index{1} << 16;

void check_offset_count(const char* operation, Index rows, const IndexSpan& row_offsets) {
  if (row_offsets.size() != rows + 1) {
    fail("{}: {} rows need {} row offsets, but there are {}", operation, rows, rows + 1, row_offsets.size());
  }
}

/// One of the offsets in a Context's memory. Waits.
Index read_offset(const Context& context, const IndexSpan& offsets, Index row) {
  const Index width = offsets.entry_bytes();
  std::int64_t wide = 0;
  std::int32_t narrow = 0;
  detail::device_of(context)->copy_and_wait(width == 8 ? static_cast<void*>(&wide) : &narrow,
                                            static_cast<const char*>(offsets.data()) + row * width, width);
  return width == 8 ? wide : narrow;
}

}  // namespace

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::from_triplets(const Context& context, Index rows, Index columns,
                                                     std::span<const Triplet<T>> entries) {
  detail::check_sparse_shape("from_triplets", rows, columns);
  detail::parallel_ranges(std::ssize(entries), entry_grain, [&](Index first, Index end) {
    for (Index k = first; k < end; ++k) {
      const Triplet<T>& entry = entries[k];
      if (entry.row < 0 || entry.row >= rows || entry.column < 0 || entry.column >= columns) {
        fail("from_triplets: entry {} lies at ({}, {}), outside the {} x {} matrix", k, entry.row,
             entry.column, rows, columns);
      }
    }
  });

  detail::CsrBuilder<T> builder(rows, columns);
  builder.scatter(std::ssize(entries), [&](const auto& take) {
    for (const Triplet<T>& entry : entries) take(entry.row, entry.column, entry.value);
  });
  return std::move(builder).finish(context);
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::from_arrays(const Context& context, Index rows, Index columns,
                                                   IndexSpan row_offsets, IndexSpan column_indices,
                                                   std::span<const T> values) {
  detail::check_sparse_shape("from_arrays", rows, columns);
  check_offset_count("from_arrays", rows, row_offsets);
  if (row_offsets[0] != 0)
    fail("from_arrays: the row offsets start at {}; indices count from 0", row_offsets[0]);
  if (row_offsets[rows] != column_indices.size() || row_offsets[rows] != std::ssize(values)) {
    fail("from_arrays: the row offsets end at {}, but there are {} column indices and {} values",
         row_offsets[rows], column_indices.size(), values.size());
  }

  detail::CsrBuilder<T> builder(rows, columns);
  for (Index row = 0; row < rows; ++row) {
    if (row_offsets[row + 1] < row_offsets[row]) {
      fail("from_arrays: the row offsets fall from {} to {} in row {}", row_offsets[row],
           row_offsets[row + 1], row);
    }
    builder.offsets()[row + 1] = row_offsets[row + 1];
  }
  builder.allocate();
  detail::parallel_ranges(std::ssize(values), entry_grain, [&](Index first, Index end) {
    for (Index k = first; k < end; ++k) {
      const Index column = column_indices[k];
      if (column < 0 || column >= columns) {
        const Index row =
            std::upper_bound(builder.offsets(), builder.offsets() + rows, k) - builder.offsets() - 1;
        fail("from_arrays: column {} in row {} is outside the {} x {} matrix", column, row, rows, columns);
      }
      builder.indices()[k] = static_cast<Column>(column);
      builder.values()[k] = values[k];
    }
  });
  return std::move(builder).finish(context);
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::view(const Context& context, Index rows, Index columns,
                                            IndexSpan row_offsets, const std::int32_t* column_indices,
                                            T* values) {
  detail::check_sparse_shape("view", rows, columns);
  check_offset_count("view", rows, row_offsets);
  const Buffer offsets = Buffer::borrow(context, row_offsets.data(), rows + 1, row_offsets.entry_bytes());
  if (const Index first = read_offset(context, row_offsets, 0); first != 0) {
    fail("view: the row offsets start at {}; indices count from 0", first);
  }
  const Index nonzeros = read_offset(context, row_offsets, rows);
  if (nonzeros < 0) fail("view: the row offsets end at {}", nonzeros);

  SparseMatrixCSR matrix({context, detail::format_of<T>, rows, columns, nonzeros,
                          row_offsets.entry_bytes() == 8, offsets,
                          Buffer::borrow(context, column_indices, nonzeros, alignof(Column)),
                          Buffer::borrow(context, values, nonzeros, alignof(T))});
  detail::arch::check_csr(context, matrix.storage_.view(), "view");
  return matrix;
}

template <ArithmeticEntry T>
IndexSpan SparseMatrixCSR<T>::row_offsets() const {
  if (storage_.wide_offsets) return {storage_.offsets.template as<std::int64_t>(), storage_.offset_count()};
  return {storage_.offsets.template as<std::int32_t>(), storage_.offset_count()};
}

template <ArithmeticEntry T>
DenseVector<T> SparseMatrixCSR<T>::value_view() const {
  return detail::Containers::vector<T>(context(), storage_.values, nonzeros());
}

template <ArithmeticEntry T>
std::vector<Triplet<T>> SparseMatrixCSR<T>::to_triplets() const {
  const detail::CsrStorage on_host = storage_.on_host();
  const detail::CsrView a = on_host.view();
  std::vector<Triplet<T>> entries;
  entries.reserve(a.nonzeros);
  for (Index row = 0; row < a.rows; ++row) {
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      entries.push_back({row, a.indices[k], on_host.values.as<T>()[k]});
  }
  return entries;
}

template <ArithmeticEntry T>
Index SparseMatrixCSR<T>::find(const char* operation, Index row, Index column) const {
  if (row < 0 || row >= rows() || column < 0 || column >= columns()) {
    fail("{}: ({}, {}) is outside the {} x {} matrix", operation, row, column, rows(), columns());
  }
  const Index begin = read_offset(context(), row_offsets(), row);
  std::vector<Column> indices(read_offset(context(), row_offsets(), row + 1) - begin);
  detail::device_of(context())->copy_and_wait(indices.data(), column_indices() + begin,
                                              std::ssize(indices) * Index{sizeof(Column)});
  const auto found = std::ranges::lower_bound(indices, column);
  return found != indices.end() && *found == column ? begin + (found - indices.begin()) : -1;
}

template <ArithmeticEntry T>
T SparseMatrixCSR<T>::get(Index row, Index column) const {
  const Index k = find("get", row, column);
  return k < 0 ? T{} : values().get(k);
}

template <ArithmeticEntry T>
void SparseMatrixCSR<T>::set(Index row, Index column, T value) {
  const Index k = find("set", row, column);
  if (k < 0) fail("set: the matrix stores no entry at ({}, {})", row, column);
  values().set(k, value);
}

template <ArithmeticEntry T>
void SparseMatrixCSR<T>::apply(DenseVector<T>& y, const DenseVector<T>& x,
                               const Coefficient<Number<T>>& alpha,
                               const Coefficient<Number<T>>& beta) const {
  using detail::Scalars;
  using detail::view_of;
  detail::Device& device = detail::common_device("apply", context(), y.context(), x.context());
  if (device.debug) detail::arch::check_csr(context(), storage_.view(), "apply");
  detail::arch::apply(device, view_of(y), storage_.view(), view_of(x),
                      Scalars::factor("apply", context(), alpha), view_of(y),
                      Scalars::factor("apply", context(), beta));
}

template class SparseMatrixCSR<float>;
template class SparseMatrixCSR<double>;
template class SparseMatrixCSR<std::complex<float>>;
template class SparseMatrixCSR<std::complex<double>>;

}  // namespace lafem
