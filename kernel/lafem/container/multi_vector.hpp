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
  Index rank;        ///< the number of vectors before the first that depends on earlier ones
  DenseMatrix<V> r;  ///< upper triangular, rank x rank: those vectors were the new ones times r
};

/// Any number of vectors of one size and format, for operations that read each of them once. Coefficients are
/// a DenseMatrix of double or complex double in the same Context, and nothing but orthonormalize() waits.
///
/// X may be narrower than the receiver, as for DenseVector::axpy. An output must lie apart from every other
/// vector, unless an operation says otherwise.
template <detail::VectorEntry T>
class MultiVector {
 public:
  using Coefficients = DenseMatrix<Number<T>>;

  /// `count` vectors of zeros, in one piece of memory.
  MultiVector(const Context& context, Index size, Index count);

  /// Shares at least one separate vector, and keeps their memory alive.
  explicit MultiVector(const std::vector<std::reference_wrapper<DenseVector<T>>>& vectors);

  /// Shares a matrix's columns, likewise.
  template <std::same_as<T> U>
  explicit MultiVector(DenseMatrix<U>& matrix)
      : MultiVector(matrix.context(), matrix.rows(), columns_of(matrix), matrix.leading_dimension()) {}

  /// Moving leaves the source with no vectors.
  MultiVector(MultiVector&&) noexcept = default;
  MultiVector& operator=(MultiVector&&) & noexcept = default;
  ~MultiVector() = default;

  MultiVector clone() const;

  const Context& context() const { return list_.context; }
  Index size() const { return list_.size; }
  Index count() const { return std::ssize(vectors_); }

  // Views of one vector, of several, and of all as a matrix. The last throws for separate vectors.
  DenseVector<T> vector(Index j) { return share(j); }
  const DenseVector<T> vector(Index j) const { return share(j); }
  MultiVector vectors(Index first, Index count) { return slice(first, count); }
  const MultiVector vectors(Index first, Index count) const { return slice(first, count); }

  template <std::same_as<T> U = T>
  DenseMatrix<U> matrix();

  /// Y += X A. Of a triangle, only that part of A is used.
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

  /// The same for a G that is known to be Hermitian, such as X^H X: one triangle is computed, and mirrored.
  template <class U>
  void hermitian_dot(Coefficients& g, const MultiVector<U>& y) const {
    detail::block_dot(g, list_, y.list_, true);
  }

  /// Cholesky-QR, twice. The vectors before the first that depends on earlier ones become orthonormal; it and
  /// those after it stay as they were.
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
