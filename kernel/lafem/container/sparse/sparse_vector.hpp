#pragma once

#include <lafem/container/dense_vector.hpp>

#include <span>
#include <vector>

namespace lafem {

/// A vector with few entries, such as point loads. Its indices rise, and never change.
template <detail::ArithmeticEntry T>
class SparseVector {
 public:
  using value_type = T;

  /// From entries on the host in any order. Those with the same index are summed in the order given.
  SparseVector(const Context& context, Index size, IndexSpan indices, std::span<const T> values);

  SparseVector clone() const { return clone(context()); }
  SparseVector clone(const Context& target) const { return {target, size(), indices_, values_.to_vector()}; }

  const Context& context() const { return map_.context(); }
  Index size() const { return map_.extent(); }
  Index nonzeros() const { return values_.size(); }

  /// The indices are on the host. The values can be changed through their view.
  const std::vector<Index>& indices() const { return indices_; }
  DenseVector<T> values() { return values_.range(0, nonzeros()); }
  const DenseVector<T> values() const { return values_.range(0, nonzeros()); }

  /// Where nothing is stored, get gives zero and set throws.
  T get(Index i) const;
  void set(Index i, T value);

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
