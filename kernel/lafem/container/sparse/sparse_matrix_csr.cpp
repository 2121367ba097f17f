#include <lafem/arch/indexed.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/csr_check.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace lafem {

namespace arch = detail::arch;
using detail::ArithmeticEntry;
using detail::Buffer;
using detail::Column;
using detail::Containers;
using detail::fail;

namespace {

constexpr Index entry_grain = Index{1} << 16;

const detail::BlockCsrOperator& csr_of(const std::shared_ptr<detail::Operator>& body) {
  return static_cast<detail::BlockCsrOperator&>(*body);
}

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

/// A copy in the Context's memory, of type I. An index that this cannot hold becomes -1.
template <class I>
Buffer copied_as(const Context& context, const IndexSpan& indices) {
  Buffer copy(context, indices.size(), sizeof(I));
  const auto convert = [&]<class Given>(const Given* given) {
    detail::device_of(context)->write(
        copy.data(), indices.size() * Index{sizeof(I)}, [given](void* piece, Index first, Index bytes) {
          const Given* const from = given + first / sizeof(I);
          std::transform(from, from + bytes / sizeof(I), static_cast<I*>(piece),
                         [](Given index) { return std::in_range<I>(index) ? static_cast<I>(index) : -1; });
        });
  };
  if (indices.entry_bytes() == 8) convert(static_cast<const std::int64_t*>(indices.data()));
  else convert(static_cast<const std::int32_t*>(indices.data()));
  return copy;
}

/// Most arrays are sound and sorted, so they go to the Context as they are, and are checked there. Nothing is
/// returned if they have a fault.
std::optional<detail::CsrStorage> copy_if_sorted(const Context& context, Index columns,
                                                 const IndexSpan& offsets, const IndexSpan& indices,
                                                 Format format, const void* values) {
  const bool is_wide = indices.size() > INT32_MAX;
  const detail::CsrStorage pattern{
      context,
      format,
      offsets.size() - 1,
      columns,
      indices.size(),
      is_wide,
      is_wide ? copied_as<std::int64_t>(context, offsets) : copied_as<std::int32_t>(context, offsets),
      copied_as<Column>(context, indices)};
  const auto [bad_offsets, column_outside, unsorted] = arch::faults_of(context, pattern.view());
  if (bad_offsets.found() || column_outside.found() || unsorted.found()) return std::nullopt;
  detail::CsrStorage a = pattern.with_values(format);
  detail::device_of(context)->copy_and_wait(a.values.data(), values, a.value_view().bytes());
  return a;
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

  if (const auto sorted =
          copy_if_sorted(context, columns, row_offsets, column_indices, detail::format_of<T>, values.data()))
    return Containers::csr<T>(*sorted);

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
  return view(context, rows, columns, row_offsets, column_indices, values, nullptr);
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::view(const Context& context, Index rows, Index columns,
                                            IndexSpan row_offsets, const std::int32_t* column_indices,
                                            T* values, const std::shared_ptr<const void>& owner) {
  detail::check_sparse_shape("view", rows, columns);
  check_offset_count("view", rows, row_offsets);
  const Buffer offsets =
      Buffer::borrow(context, row_offsets.data(), rows + 1, row_offsets.entry_bytes(), owner);
  if (const Index first = read_offset(context, row_offsets, 0); first != 0) {
    fail("view: the row offsets start at {}; indices count from 0", first);
  }
  const Index nonzeros = read_offset(context, row_offsets, rows);
  if (nonzeros < 0) fail("view: the row offsets end at {}", nonzeros);

  const detail::CsrStorage storage{context,
                                   detail::format_of<T>,
                                   rows,
                                   columns,
                                   nonzeros,
                                   row_offsets.entry_bytes() == 8,
                                   offsets,
                                   Buffer::borrow(context, column_indices, nonzeros, alignof(Column), owner),
                                   Buffer::borrow(context, values, nonzeros, alignof(T), owner)};
  arch::check_csr(context, storage.view(), "view");
  return Containers::csr<T>(storage);
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::from_elements(const std::vector<Elements>& rows,
                                                     const std::vector<Elements>& columns) {
  return Containers::csr<T>(arch::zeros_like(detail::element_pattern(rows, columns), detail::format_of<T>));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::clone(const Context& target) const {
  return Containers::csr<T>(Containers::storage(*this).clone(target));
}

template <ArithmeticEntry T>
std::shared_ptr<detail::Operator> SparseMatrixCSR<T>::with_pattern(Format values) const {
  return detail::csr_operator(Containers::storage(*this).with_pattern(this->context()).with_values(values));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::transposed() const {
  return Containers::csr<T>(arch::transpose(Containers::storage(*this), false));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::conjugate_transposed() const {
  return Containers::csr<T>(arch::transpose(Containers::storage(*this), true));
}

/// Transposing sorts the rows, so each side is permuted while it is the rows.
template <ArithmeticEntry T>
SparseMatrixCSR<T> SparseMatrixCSR<T>::permuted(const IndexMap& rows, const IndexMap& columns) const {
  detail::common_device("permuted", this->context(), rows.context(), columns.context());
  if (!rows.is_permutation() || !columns.is_permutation() || rows.size() != this->rows() ||
      columns.size() != this->columns())
    fail("permuted: the maps are not permutations of the rows and columns of a {} x {} matrix", this->rows(),
         this->columns());
  detail::CsrStorage a = Containers::storage(*this);
  for (const IndexMap* map : {&rows, &columns})
    a = arch::transpose(arch::select_rows(a, detail::view_of(*map).indices, map->size()), false);
  return Containers::csr<T>(a);
}

template <ArithmeticEntry T>
Index SparseMatrixCSR<T>::nonzeros() const {
  return this->rows() > 0 ? Containers::storage(*this).nonzeros : 0;
}

template <ArithmeticEntry T>
IndexSpan SparseMatrixCSR<T>::row_offsets() const {
  return csr_of(this->body()).row_offsets();
}

template <ArithmeticEntry T>
const std::int32_t* SparseMatrixCSR<T>::column_indices() const {
  return Containers::storage(*this).view().indices;
}

template <ArithmeticEntry T>
std::vector<Triplet<T>> SparseMatrixCSR<T>::to_triplets() const {
  const detail::CsrStorage on_host = Containers::storage(*this).on_host();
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
T SparseMatrixCSR<T>::get(Index row, Index column) const {
  const Index k = csr_of(this->body()).find("get", row, column);
  return k < 0 ? T{} : values().get(k);
}

template <ArithmeticEntry T>
void SparseMatrixCSR<T>::set(Index row, Index column, T value) {
  values().set(csr_of(this->body()).place_to_set(row, column), value);
}

template class SparseMatrixCSR<float>;
template class SparseMatrixCSR<double>;
template class SparseMatrixCSR<std::complex<float>>;
template class SparseMatrixCSR<std::complex<double>>;

}  // namespace lafem
