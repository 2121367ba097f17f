#pragma once

#include <lafem/container/any_matrix.hpp>
#include <lafem/container/dense_vector.hpp>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace lafem {

/// A column-major matrix in one Context's memory, with the entry types of DenseVector. Entry (i, j) lies at
/// data()[i + j * leading_dimension()]; what lies between the columns is never touched.
///
/// Operations write to the receiver, and throw ArgumentError before writing if shapes or Contexts differ or
/// the output overlaps an input where that is not allowed. They wait for the GPU only if they return a value.
///
/// In operations that go entry by entry, the output may be the very same as the input. Norms are summed in
/// double, without overflow on the way, and are NaN if an entry is. In products, a zero alpha leaves the
/// factors unread, and a zero beta the output; 16-bit factors are summed in float, and the result is rounded
/// once or, if the receiver is float, not at all.
template <detail::Entry T>
class DenseMatrix {
 public:
  /// The type of an entry.
  using value_type = T;

  /// Makes a matrix of zeros or, given `uninitialized`, one whose entries are not set.
  DenseMatrix(const Context& context, Index rows, Index columns);
  DenseMatrix(const Context& context, Index rows, Index columns, Uninitialized);

  /// A copy of entries on the host, column by column.
  DenseMatrix(const Context& context, Index rows, Index columns, std::span<const T> entries);
  DenseMatrix(const Context& context, Index rows, Index columns, std::initializer_list<T> entries)
      : DenseMatrix(context, rows, columns, std::span(entries.begin(), entries.size())) {}

  /// Returns the identity matrix with `order` rows and columns.
  static DenseMatrix identity(const Context& context, Index order);

  /// Returns a matrix of zeros in the default CPU Context, in memory that `gpu` copies to and from at full
  /// speed.
  static DenseMatrix pinned(const Context& gpu, Index rows, Index columns);

  /// Wraps the caller's memory, which must outlive the view. On a GPU it is device or pinned memory.
  static DenseMatrix view(const Context& context, T* entries, Index rows, Index columns,
                          Index leading_dimension);

  /// Moving leaves the source with no rows or columns.
  DenseMatrix(DenseMatrix&& other) noexcept : context_(other.context_) { *this = std::move(other); }
  DenseMatrix& operator=(DenseMatrix&& other) & noexcept {
    context_ = other.context_;
    buffer_ = std::exchange(other.buffer_, {});
    rows_ = std::exchange(other.rows_, 0);
    columns_ = std::exchange(other.columns_, 0);
    ld_ = std::exchange(other.ld_, 1);
    return *this;
  }
  ~DenseMatrix() = default;

  /// Returns a copy with no gaps between its columns, in the same Context or in `target`.
  DenseMatrix clone() const { return clone(context_); }
  DenseMatrix clone(const Context& target) const;

  /// Returns a copy in another format, rounded once.
  template <detail::Entry U>
    requires detail::ConvertsTo<T, U>
  DenseMatrix<U> convert() const {
    DenseMatrix<U> result(context_, rows_, columns_, uninitialized);
    result.copy(*this);
    return result;
  }

  /// Returns A^T as a new matrix.
  DenseMatrix transposed() const { return after(Op::transpose); }

  /// Returns A^H as a new matrix.
  DenseMatrix conjugate_transposed() const { return after(Op::conjugate_transpose); }

  /// A view of `rows` x `columns` entries from (first_row, first_column) on. It shares the memory, and keeps
  /// it alive.
  DenseMatrix block(Index first_row, Index first_column, Index rows, Index columns) {
    return slice({first_row, rows}, {first_column, columns});
  }
  const DenseMatrix block(Index first_row, Index first_column, Index rows, Index columns) const {
    return slice({first_row, rows}, {first_column, columns});
  }

  /// A view of column j. It shares the memory, and keeps it alive.
  DenseVector<T> column(Index j) { return column_view(j); }
  const DenseVector<T> column(Index j) const { return column_view(j); }

  /// The Context that holds the entries and runs the operations.
  const Context& context() const { return context_; }

  /// The number of rows, which is the length of each column.
  Index rows() const { return rows_; }

  /// The number of columns.
  Index columns() const { return columns_; }

  /// The distance between the starts of two neighbouring columns, in entries.
  Index leading_dimension() const { return ld_; }

  /// The address of entry (0, 0) in the Context's memory.
  T* data() { return buffer_.as<T>(); }
  const T* data() const { return buffer_.as<T>(); }

  /// The memory from the first entry to the last, gaps included. Throws on a GPU.
  std::span<T> span() { return storage().span(); }
  std::span<const T> span() const { return storage().span(); }

  /// Copies the entries to the host, column by column with no gaps.
  std::vector<T> to_vector() const;

  /// Reads one entry, which waits. Throws ArgumentError outside the matrix.
  T get(Index row, Index column) const;

  /// Writes one entry. Throws ArgumentError outside the matrix.
  void set(Index row, Index column, T value);

  /// Sets every entry to a, whatever it held.
  void fill(const Coefficient<Number<T>>& a);

  /// Draws each real number from (-1, 1) and rounds it. A seed gives the same numbers on every backend.
  void fill_random(std::uint64_t seed = 0);

  /// Y = a X
  void scale(const DenseMatrix& x, const Coefficient<Number<T>>& a);

  /// Y += a X
  void axpy(const DenseMatrix& x, const Coefficient<Number<T>>& a);

  /// Y = X, rounded once. X may have another format and another Context.
  template <detail::ConvertsTo<T> U>
  void copy(const DenseMatrix<U>& x) {
    detail::copy_matrix(*this, x);
  }

  /// Y = op(X), in one Context.
  void copy(const DenseMatrix& x, Op op);

  /// The square root of the sum of |a_ij|^2.
  double norm_frobenius() const;

  /// The largest |a_ij|.
  double norm_max() const;

  /// The largest sum of magnitudes in a column.
  double norm1() const;

  /// The largest sum of magnitudes in a row.
  double norm_inf() const;

  /// y = alpha op(A) x + beta y. y must not overlap x or A.
  void apply(DenseVector<T>& y, const DenseVector<T>& x, Number<T> alpha = 1, Number<T> beta = 0,
             Op op = Op::none) const;

  /// C = alpha op(A) op(B) + beta C. C must not overlap A or B.
  template <detail::MultipliesTo<T> U>
  void gemm(const DenseMatrix<U>& a, const DenseMatrix<U>& b, Op op_a = Op::none, Op op_b = Op::none,
            Number<T> alpha = 1, Number<T> beta = 0, const DenseOptions& options = {}) {
    detail::gemm(*this, a, op_a, b, op_b, alpha, beta, options);
  }

  /// C = alpha op(T) B on the left, or alpha B op(T) on the right. Only T's stored triangle is used. C may be
  /// the very same as B.
  template <detail::MultipliesTo<T> U>
  void trmm(const DenseMatrix<U>& t, const DenseMatrix<U>& b, Side side, Uplo uplo, Op op = Op::none,
            Diag diag = Diag::non_unit, Number<T> alpha = 1, const DenseOptions& options = {}) {
    detail::trmm(*this, t, b, {side, uplo, op, diag}, alpha, options);
  }

  /// C = alpha op(T)^-1 B on the left, or alpha B op(T)^-1 on the right. C may be the very same as B. A zero
  /// on T's diagonal gives Inf or NaN.
  template <detail::MultipliesTo<T> U>
  void trsm(const DenseMatrix<U>& t, const DenseMatrix<U>& b, Side side, Uplo uplo, Op op = Op::none,
            Diag diag = Diag::non_unit, Number<T> alpha = 1, const DenseOptions& options = {}) {
    detail::trsm(*this, t, b, {side, uplo, op, diag}, alpha, options);
  }

  /// Multiplies by the triangle in place: the receiver is both B and C.
  void trmm(const DenseMatrix& t, Side side, Uplo uplo, Op op = Op::none, Diag diag = Diag::non_unit,
            Number<T> alpha = 1, const DenseOptions& options = {}) {
    trmm(t, *this, side, uplo, op, diag, alpha, options);
  }

  /// Solves with the triangle in place: the receiver is both B and C.
  void trsm(const DenseMatrix& t, Side side, Uplo uplo, Op op = Op::none, Diag diag = Diag::non_unit,
            Number<T> alpha = 1, const DenseOptions& options = {}) {
    trsm(t, *this, side, uplo, op, diag, alpha, options);
  }

 private:
  friend detail::Containers;

  DenseMatrix(const Context& context, detail::Buffer buffer, Index rows, Index columns, Index ld)
      : context_(context),
        buffer_(std::move(buffer)),
        rows_(rows),
        columns_(columns),
        ld_(detail::larger<Index>(ld, 1)) {}

  DenseMatrix after(Op op) const;
  DenseMatrix slice(detail::Range rows, detail::Range columns) const;
  DenseVector<T> column_view(Index j) const;
  DenseVector<T> storage() const;
  Index place(const char* operation, Index row, Index column) const;

  Context context_;
  detail::Buffer buffer_;
  Index rows_ = 0;
  Index columns_ = 0;
  Index ld_ = 1;
};

}  // namespace lafem
