#pragma once

#include <lafem/container/csr_storage.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/container/index_span.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lafem {

template <class T>
struct Triplet {
  Index row;
  Index column;
  T value;
};

/// A sparse matrix of float, double or std::complex entries in compressed sparse rows, with sorted columns.
/// It has at most 2^31 - 1 rows and columns, and any number of entries. Indices count from 0.
template <detail::ArithmeticEntry T>
class SparseMatrixCSR {
 public:
  using value_type = T;

  /// From entries on the host in any order. Entries in the same place are summed in the order given.
  static SparseMatrixCSR from_triplets(const Context& context, Index rows, Index columns,
                                       std::span<const Triplet<T>> entries);

  /// Copies CSR arrays on the host. It narrows the indices, sorts each row and sums repeated columns.
  static SparseMatrixCSR from_arrays(const Context& context, Index rows, Index columns, IndexSpan row_offsets,
                                     IndexSpan column_indices, std::span<const T> values);

  /// Wraps the caller's arrays in the Context's memory, which must outlive the view and keep their indices.
  /// Checks them, which waits, and refuses rows whose columns do not rise.
  static SparseMatrixCSR view(const Context& context, Index rows, Index columns, IndexSpan row_offsets,
                              const std::int32_t* column_indices, T* values);

  /// Moving leaves the source with no rows or columns.
  SparseMatrixCSR(SparseMatrixCSR&& other) noexcept : storage_(other.release()) {}
  SparseMatrixCSR& operator=(SparseMatrixCSR&& other) & noexcept {
    storage_ = other.release();
    return *this;
  }
  ~SparseMatrixCSR() = default;

  SparseMatrixCSR clone() const { return clone(context()); }
  SparseMatrixCSR clone(const Context& target) const { return SparseMatrixCSR(storage_.clone(target)); }

  /// A copy with values in another format, rounded once.
  template <detail::ArithmeticEntry U>
    requires detail::ConvertsTo<T, U>
  SparseMatrixCSR<U> convert() const {
    SparseMatrixCSR<U> result(storage_.with_pattern(context(), detail::format_of<U>));
    result.values().copy(values());
    return result;
  }

  const Context& context() const { return storage_.context; }
  Index rows() const { return storage_.rows; }
  Index columns() const { return storage_.columns; }

  /// The stored entries, some of which may be zero.
  Index nonzeros() const { return storage_.nonzeros; }

  /// The three arrays, in the Context's memory. The values can be changed through their view.
  IndexSpan row_offsets() const;
  const std::int32_t* column_indices() const { return storage_.indices.template as<std::int32_t>(); }
  DenseVector<T> values() { return value_view(); }
  const DenseVector<T> values() const { return value_view(); }

  /// The stored entries, row by row.
  std::vector<Triplet<T>> to_triplets() const;

  /// Zero where nothing is stored.
  T get(Index row, Index column) const;

  /// Throws where nothing is stored.
  void set(Index row, Index column, T value);

  /// y = A x. y must not overlap x. Rows are summed in T. Does not wait.
  void apply(DenseVector<T>& y, const DenseVector<T>& x) const { apply(y, x, 1.0, 0.0); }

  /// y = alpha A x + beta y. With beta = 0, y is overwritten whatever it held.
  void apply(DenseVector<T>& y, const DenseVector<T>& x, const Coefficient<Number<T>>& alpha,
             const Coefficient<Number<T>>& beta) const;

 private:
  friend detail::Containers;
  template <detail::ArithmeticEntry>
  friend class SparseMatrixCSR;

  explicit SparseMatrixCSR(detail::CsrStorage storage) : storage_(std::move(storage)) {}

  detail::CsrStorage release() { return std::exchange(storage_, {storage_.context, storage_.format}); }
  DenseVector<T> value_view() const;

  /// The place of an entry among the values, or -1.
  Index find(const char* operation, Index row, Index column) const;

  detail::CsrStorage storage_;
};

}  // namespace lafem
