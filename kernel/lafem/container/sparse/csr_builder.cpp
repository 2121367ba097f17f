#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/runtime/device.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <vector>

namespace lafem::detail {
namespace {

constexpr Index row_grain = 1024;

}  // namespace

template <class T>
CsrBuilder<T>::CsrBuilder(Index rows, Index columns)
    : rows_(rows), columns_(columns), offsets_(host_, rows + 1, sizeof(Index)) {
  device_of(host_)->set_bytes(offsets(), 0, (rows + 1) * Index{sizeof(Index)});
}

template <class T>
void CsrBuilder<T>::allocate() {
  adopt(Buffer(host_, offsets()[rows_], sizeof(Column)), Buffer(host_, offsets()[rows_], sizeof(T)));
}

template <class T>
void CsrBuilder<T>::adopt(Buffer indices, Buffer values) {
  indices_ = std::move(indices);
  values_ = std::move(values);
}

/// Returns whether any row repeats a column.
template <class T>
bool CsrBuilder<T>::sort_rows() {
  std::atomic<bool> repeats = false;
  parallel_ranges(rows_, row_grain, [&](Index first, Index end) {
    std::vector<std::pair<Column, Index>> order;  // the second member keeps repeats in their order
    std::vector<T> unsorted;
    for (Index row = first; row < end; ++row) {
      const std::span columns(indices() + offsets()[row], indices() + offsets()[row + 1]);
      if (std::ranges::adjacent_find(columns, std::greater_equal{}) == columns.end()) continue;

      T* const row_values = values() + offsets()[row];
      unsorted.assign(row_values, row_values + columns.size());
      order.clear();
      for (const Column column : columns) order.emplace_back(column, order.size());
      std::ranges::sort(order);
      for (std::size_t k = 0; k < order.size(); ++k) {
        columns[k] = order[k].first;
        row_values[k] = unsorted[order[k].second];
      }
      if (std::ranges::adjacent_find(columns) != columns.end()) repeats = true;
    }
  });
  return repeats;
}

/// Into new arrays, since assembly from elements can repeat every entry many times.
template <class T>
void CsrBuilder<T>::sum_repeats() {
  CsrBuilder merged(rows_, columns_);
  const auto each_entry = [&](const auto& take) {
    parallel_ranges(rows_, row_grain, [&](Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        for (Index k = offsets()[row], distinct = -1; k < offsets()[row + 1]; ++k) {
          const bool is_new = k == offsets()[row] || indices()[k] != indices()[k - 1];
          take(row, k, distinct += is_new ? 1 : 0, is_new);
        }
      }
    });
  };
  each_entry([&](Index row, Index /*k*/, Index distinct, bool /*is_new*/) {
    merged.offsets()[row + 1] = distinct + 1;
  });
  for (Index row = 0; row < rows_; ++row) merged.offsets()[row + 1] += merged.offsets()[row];
  merged.allocate();
  each_entry([&](Index row, Index k, Index distinct, bool is_new) {
    const Index place = merged.offsets()[row] + distinct;
    merged.indices()[place] = indices()[k];
    merged.values()[place] = is_new ? values()[k] : merged.values()[place] + values()[k];
  });
  *this = std::move(merged);
}

template <class T>
SparseMatrixCSR<T> CsrBuilder<T>::finish(const Context& context) && {
  if (sort_rows()) sum_repeats();

  const Index nonzeros = offsets()[rows_];
  CsrStorage storage{host_,    format_of<T>, rows_,  columns_, nonzeros, nonzeros > INT32_MAX,
                     offsets_, indices_,     values_};
  if (!storage.wide_offsets) {
    storage.offsets = Buffer(host_, rows_ + 1, sizeof(std::int32_t));
    parallel_ranges(rows_ + 1, 64 * row_grain, [&](Index first, Index end) {
      for (Index row = first; row < end; ++row)
        storage.offsets.as<std::int32_t>()[row] = static_cast<std::int32_t>(offsets()[row]);
    });
  }
  if (context.backend() != Backend::generic) return Containers::csr<T>(storage.clone(context));
  storage.context = context;
  return Containers::csr<T>(storage);
}

template class CsrBuilder<float>;
template class CsrBuilder<double>;
template class CsrBuilder<std::complex<float>>;
template class CsrBuilder<std::complex<double>>;

}  // namespace lafem::detail
