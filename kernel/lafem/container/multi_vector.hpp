#pragma once

#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/vector_list.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace lafem {

/// The outcome of MultiVector::orthonormalize().
template <class V>
struct Orthonormalization {
  Index rank;  ///< The number of vectors before the first that depends on earlier ones.

  /// The upper triangular R, of rank x rank entries, for which those vectors were the new ones times R.
  DenseMatrix<V> r;
};

/// Any number of vectors of one size and format, for operations that read each of them once. Coefficients are
/// a DenseMatrix of double or complex double in the same Context, and nothing but orthonormalize() waits.
///
/// X may be narrower than the receiver, as for DenseVector::axpy. An output must lie apart from every other
/// vector, unless an operation says otherwise.
template <detail::VectorEntry T>
class MultiVector {
 public:
  /// The type of the small matrices A and G of the block operations.
  using Coefficients = DenseMatrix<Number<T>>;

  /// Makes `count` vectors of zeros, in one piece of memory.
  MultiVector(const Context& context, Index size, Index count);

  /// Shares separate vectors, of which there must be at least one, and keeps their memory alive.
  explicit MultiVector(const std::vector<std::reference_wrapper<DenseVector<T>>>& vectors);

  /// Shares a matrix's columns, and keeps their memory alive.
  template <std::same_as<T> U>
  explicit MultiVector(DenseMatrix<U>& matrix)
      : MultiVector(matrix.context(), matrix.rows(), columns_of(matrix), matrix.leading_dimension()) {}

  /// Moving leaves the source with no vectors.
  MultiVector(MultiVector&&) noexcept = default;
  MultiVector& operator=(MultiVector&&) & noexcept = default;
  ~MultiVector() = default;

  /// Returns a copy in the same Context, in one piece of memory.
  MultiVector clone() const;

  /// The Context that holds the vectors and runs the operations.
  const Context& context() const { return list_.context; }

  /// The number of entries in each vector.
  Index size() const { return list_.size; }

  /// The number of vectors.
  Index count() const { return std::ssize(vectors_); }

  /// A view of vector j, counted from 0.
  DenseVector<T> vector(Index j) { return share(j); }
  const DenseVector<T> vector(Index j) const { return share(j); }

  /// A view of `count` vectors from `first` on.
  MultiVector vectors(Index first, Index count) { return slice(first, count); }
  const MultiVector vectors(Index first, Index count) const { return slice(first, count); }

  /// A view of all vectors as the columns of a matrix. Throws if they are separate vectors.
  template <std::same_as<T> U = T>
  DenseMatrix<U> matrix();

  /// Y += X A. If a `triangle` is given, only that part of A is used.
  template <class U>
  void axpy(const MultiVector<U>& x, const Coefficients& a, std::optional<Uplo> triangle = {}) {
    detail::block_axpy(list_, &list_, x.list_, a, triangle);
  }

  /// Z = Y + X A, where Z is the receiver and may be the very same as Y.
  template <class U>
  void axpy(const MultiVector& y, const MultiVector<U>& x, const Coefficients& a,
            std::optional<Uplo> triangle = {}) {
    detail::block_axpy(list_, &y.list_, x.list_, a, triangle);
  }

  /// Y = X A
  template <class U>
  void combine(const MultiVector<U>& x, const Coefficients& a, std::optional<Uplo> triangle = {}) {
    detail::block_axpy(list_, nullptr, x.list_, a, triangle);
  }

  /// For each k: Y_k += a_k X_k; then X_k = b_k z + c_k X_k. The coefficients are on the host.
  template <class U>
  void axpy_then_axpby(MultiVector<U>& x, const DenseVector<U>& z, std::span<const Number<T>> a,
                       std::span<const Number<T>> b, std::span<const Number<T>> c) {
    detail::block_shift(list_, x.list_, z, a, b, c);
  }

  /// G = X^H Y in double precision, where X is the receiver. Either may be the narrower, and they may
  /// overlap.
  template <class U>
  void dot(Coefficients& g, const MultiVector<U>& y) const {
    detail::block_dot(g, list_, y.list_, false);
  }

  /// G = X^H Y for a G that is known to be Hermitian, such as X^H X: one triangle is computed, and mirrored.
  template <class U>
  void hermitian_dot(Coefficients& g, const MultiVector<U>& y) const {
    detail::block_dot(g, list_, y.list_, true);
  }

  /// Makes the vectors orthonormal by two passes of Cholesky-QR. The first vector that depends on earlier
  /// ones, and those after it, stay as they were. Waits.
  Orthonormalization<Number<T>> orthonormalize();

 private:
  friend detail::Containers;
  template <detail::VectorEntry>
  friend class MultiVector;

  MultiVector(const Context& context, Index size, std::vector<DenseVector<T>> vectors, Index stride);

  template <class U>
  static std::vector<DenseVector<U>> columns_of(DenseMatrix<U>& matrix) {
    std::vector<DenseVector<U>> columns;
    columns.reserve(matrix.columns());
    for (Index j = 0; j < matrix.columns(); ++j) columns.push_back(matrix.column(j));
    return columns;
  }

  DenseVector<T> share(Index j) const;
  MultiVector slice(Index first, Index count) const;

  std::vector<DenseVector<T>> vectors_;
  detail::VectorList list_;
  Index stride_;  // between the vectors' starts; 0 if they are separate
};

}  // namespace lafem
