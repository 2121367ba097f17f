#pragma once

#include <lafem/container/dense_vector.hpp>

#include <span>
#include <vector>

namespace lafem {

/// A vector with few entries, such as point loads. Its indices rise, and never change.
template <detail::ArithmeticEntry T>
class SparseVector {
 public:
  /// The type of an entry.
  using value_type = T;

  /// Copies entries on the host in any order. Those with the same index are summed in the order given.
  SparseVector(const Context& context, Index size, IndexSpan indices, std::span<const T> values);

  /// Returns a copy with memory of its own, in the same Context or in `target`.
  SparseVector clone() const { return clone(context()); }
  SparseVector clone(const Context& target) const { return {target, size(), indices_, values_.to_vector()}; }

  /// The Context that holds the values and runs the operations.
  const Context& context() const { return map_.context(); }

  /// The number of entries, stored or not.
  Index size() const { return map_.extent(); }

  /// The number of stored entries, some of which may be zero.
  Index nonzeros() const { return values_.size(); }

  /// The indices of the stored entries, in rising order, on the host.
  const std::vector<Index>& indices() const { return indices_; }

  /// A view of the stored values, in the order of the indices. Writing to it changes the vector.
  DenseVector<T> values() { return values_.range(0, nonzeros()); }
  const DenseVector<T> values() const { return values_.range(0, nonzeros()); }

  /// Reads one entry, which is zero where nothing is stored.
  T get(Index i) const;

  /// Writes one entry. Throws where nothing is stored.
  void set(Index i, T value);

  /// Returns a copy with zeros where nothing is stored.
  DenseVector<T> to_dense() const;

  /// y += a s, where s is this vector.
  void add_to(DenseVector<T>& y, const Coefficient<Number<T>>& a = 1) const {
    y.scatter_add(values_, map_, a);
  }

  /// The sum of conj(s_i) x_i.
  Number<T> dot(const DenseVector<T>& x) const { return values_.dot(picked(x)); }
  void dot(Scalar<Number<T>>& result, const DenseVector<T>& x) const { values_.dot(result, picked(x)); }

 private:
  struct Entries;
  SparseVector(const Context& context, Index size, Entries entries);

  Index find(const char* operation, Index i) const;
  DenseVector<T> picked(const DenseVector<T>& x) const;

  std::vector<Index> indices_;
  IndexMap map_;
  DenseVector<T> values_;
};

}  // namespace lafem
