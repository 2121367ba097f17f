#pragma once

#include <lafem/container/dense_vector.hpp>
#include <lafem/container/multi_vector.hpp>

#include <functional>
#include <memory>

namespace lafem {

namespace detail {
class Operator;
template <ArithmeticEntry T>
class SparseMatrix;
}  // namespace detail

template <detail::ArithmeticEntry T>
class SparseMatrixCSR;

/// Anything that multiplies vectors: the base of all sparse matrices and of BlockOperator, or a function of
/// yours. A copy of this base shares the matrix's arrays and keeps them alive.
///
/// An output must lie apart from x and from the matrix. Rows are summed in T, dots in double. Products wait
/// only if they return a value.
template <detail::ArithmeticEntry T>
class LinearOperator {
 public:
  /// The type of the entries of the vectors that it multiplies.
  using value_type = T;

  /// Sets y = A x, whatever y held, by work in the vectors' Context. It must not keep the vectors.
  using Function = std::function<void(DenseVector<T>& y, const DenseVector<T>& x)>;

  /// What a matrix-free operator may offer besides its product. Grows only at the end.
  struct Abilities {
    /// Writes the diagonal into d. Jacobi, Chebyshev and multigrid's smoothers need it.
    std::function<void(DenseVector<T>& d)> diagonal{};

    /// Sets y = A^H x, which for a real operator is the transpose.
    Function adjoint{};

    /// Sets Y = A X for several vectors at once, the columns of X.
    std::function<void(DenseMatrix<T>& y, const DenseMatrix<T>& x)> block_product{};

    /// Promises that, from their second call on, the functions only queue work on the Context's stream, the
    /// same each time, and neither allocate nor wait. A Solver on a GPU then records a call in a graph, and
    /// replays that in place of calling again.
    bool can_record = false;
  };

  /// Makes a matrix-free operator whose product is the function `multiply`.
  LinearOperator(const Context& context, Index rows, Index columns, Function multiply);
  LinearOperator(const Context& context, Index rows, Index columns, Function multiply, Abilities abilities);

  /// A copy shares the matrix or function. There is no assignment.
  LinearOperator(const LinearOperator&) = default;
  LinearOperator& operator=(const LinearOperator&) = delete;  // it could change the format of a matrix
  ~LinearOperator() = default;

  /// The Context in which products run, and in which their vectors must lie.
  const Context& context() const { return context_; }

  /// The size of y in y = A x. It is zero once a matrix has been moved from.
  Index rows() const;

  /// The size of x in y = A x. It is zero once a matrix has been moved from.
  Index columns() const;

  /// y = A x
  void apply(DenseVector<T>& y, const DenseVector<T>& x) const { apply(y, x, 1.0, 0.0); }

  /// y = alpha op(A) x + beta y. With beta = 0, y is overwritten whatever it held. A matrix's first
  /// transposed product builds the transposed pattern, which waits; for many, a transposed copy is quicker.
  void apply(DenseVector<T>& y, const DenseVector<T>& x, const Coefficient<Number<T>>& alpha,
             const Coefficient<Number<T>>& beta = 0.0, Op op = Op::none) const;

  /// Y = alpha A X + beta Y. If both are in one piece, the vectors share the reading of A.
  void apply(MultiVector<T>& y, const MultiVector<T>& x, const Coefficient<Number<T>>& alpha = 1.0,
             const Coefficient<Number<T>>& beta = 0.0) const;

  /// y = A x, and x.dot(y) in the same pass.
  Number<T> apply_dot(DenseVector<T>& y, const DenseVector<T>& x) const;
  void apply_dot(Scalar<Number<T>>& result, DenseVector<T>& y, const DenseVector<T>& x) const;

  /// r = b - A x, where r may be the very same as b.
  void residual(DenseVector<T>& r, const DenseVector<T>& x, const DenseVector<T>& b) const;

  /// r = b - A x, and r.norm2sqr() in the same pass. r may be the very same as b.
  double residual_norm2sqr(DenseVector<T>& r, const DenseVector<T>& x, const DenseVector<T>& b) const;
  void residual_norm2sqr(Scalar<double>& result, DenseVector<T>& r, const DenseVector<T>& x,
                         const DenseVector<T>& b) const;

  /// Returns the sum of each row, as the product with a vector of ones.
  DenseVector<T> row_sums() const;

  /// A copy of all stored entries. Throws if the operator is matrix-free or distributed. Waits.
  SparseMatrixCSR<T> to_csr() const;

  /// Returns a copy of the diagonal. Throws if the operator is matrix-free and was given no diagonal.
  DenseVector<T> diagonal() const;

 protected:
  explicit LinearOperator(std::shared_ptr<detail::Operator> body);

  /// Throws once the matrix has been moved from.
  const std::shared_ptr<detail::Operator>& body() const;

 private:
  friend detail::Containers;
  friend detail::SparseMatrix<T>;

  LinearOperator(const Context& context, std::shared_ptr<detail::Operator> body) noexcept
      : context_(context), body_(std::move(body)) {}

  Context context_;
  std::shared_ptr<detail::Operator> body_;
};

namespace detail {

template <class T>
const Operator& body_of(const LinearOperator<T>& a);
std::shared_ptr<const Operator> share(const Operator& a);

/// What the sparse formats share: they own their arrays, move cheaply, and copy only by clone().
template <ArithmeticEntry T>
class SparseMatrix : public LinearOperator<T> {
 protected:
  explicit SparseMatrix(std::shared_ptr<Operator> body) : LinearOperator<T>(std::move(body)) {}

  SparseMatrix(SparseMatrix&& other) noexcept : LinearOperator<T>(other.context_, std::move(other.body_)) {}
  SparseMatrix& operator=(SparseMatrix&& other) & noexcept {
    this->context_ = other.context_;
    this->body_ = std::exchange(other.body_, nullptr);
    return *this;
  }
  ~SparseMatrix() = default;

  /// Of a format whose values lie in one array.
  DenseVector<T> value_view() const;
};

}  // namespace detail

/// Any matrix or operator, without its entry type. It shares the arrays.
class AnyOperator {
 public:
  /// Any operator converts, so that it can be passed as an option. Its arrays are kept alive.
  template <class T>
  AnyOperator(const LinearOperator<T>& a) : body_(detail::share(detail::body_of(a))) {}

  /// Copies share the operator. There is no move, so that none is ever empty.
  AnyOperator(const AnyOperator&) = default;
  AnyOperator& operator=(const AnyOperator&) = default;
  ~AnyOperator() = default;

 private:
  friend detail::Containers;
  explicit AnyOperator(std::shared_ptr<const detail::Operator> body) : body_(std::move(body)) {}

  std::shared_ptr<const detail::Operator> body_;
};

}  // namespace lafem
