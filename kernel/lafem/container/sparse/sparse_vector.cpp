#include <lafem/container/sparse/sparse_vector.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <numeric>

namespace lafem {

using detail::ArithmeticEntry;
using detail::fail;

/// Sorted, with repeats summed.
template <ArithmeticEntry T>
struct SparseVector<T>::Entries {
  Entries(Index size, IndexSpan given, std::span<const T> given_values) {
    if (given.size() != std::ssize(given_values))
      fail("SparseVector: there are {} indices and {} values", given.size(), given_values.size());
    if (size < 0) fail("SparseVector: the size {} is negative", size);
    std::vector<Index> order(given.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index k) { return given[k]; });
    for (const Index k : order) {
      if (given[k] < 0 || given[k] >= size)
        fail("SparseVector: index {}, at place {}, is outside a vector of size {}", given[k], k, size);
      if (!indices.empty() && indices.back() == given[k]) {
        values.back() += given_values[k];
      } else {
        indices.push_back(given[k]);
        values.push_back(given_values[k]);
      }
    }
  }

  std::vector<Index> indices;
  std::vector<T> values;
};

template <ArithmeticEntry T>
SparseVector<T>::SparseVector(const Context& context, Index size, IndexSpan indices,
                              std::span<const T> values)
    : SparseVector(context, size, Entries(size, indices, values)) {}

template <ArithmeticEntry T>
SparseVector<T>::SparseVector(const Context& context, Index size, Entries entries)
    : indices_(std::move(entries.indices)), map_(context, indices_, size), values_(context, entries.values) {}

template <ArithmeticEntry T>
Index SparseVector<T>::find(const char* operation, Index i) const {
  if (i < 0 || i >= size()) fail("{}: index {} is outside a vector of size {}", operation, i, size());
  const auto found = std::ranges::lower_bound(indices_, i);
  return found != indices_.end() && *found == i ? found - indices_.begin() : -1;
}

template <ArithmeticEntry T>
T SparseVector<T>::get(Index i) const {
  const Index k = find("get", i);
  return k < 0 ? T{} : values_.get(k);
}

template <ArithmeticEntry T>
void SparseVector<T>::set(Index i, T value) {
  const Index k = find("set", i);
  if (k < 0) fail("set: the vector stores no entry at {}", i);
  values_.set(k, value);
}

template <ArithmeticEntry T>
DenseVector<T> SparseVector<T>::to_dense() const {
  DenseVector<T> dense(context(), size());
  add_to(dense);
  return dense;
}

template <ArithmeticEntry T>
DenseVector<T> SparseVector<T>::picked(const DenseVector<T>& x) const {
  DenseVector<T> entries(context(), nonzeros(), uninitialized);
  entries.gather(x, map_);
  return entries;
}

template class SparseVector<float>;
template class SparseVector<double>;
template class SparseVector<std::complex<float>>;
template class SparseVector<std::complex<double>>;

}  // namespace lafem
