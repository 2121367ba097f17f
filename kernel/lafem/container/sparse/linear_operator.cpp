#include <lafem/arch/engine/run.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/function_operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace detail {
namespace {

template <class... Vector>
Queue checked(const char* name, const Operator& a, const VectorView& y, const VectorView& x, bool transposed,
              const Vector&... operand) {
  Device& device = common_device(name, a.context, operand.context()...);
  if (x.size != (transposed ? a.rows : a.columns) || y.size != (transposed ? a.columns : a.rows)) {
    fail("{}: {} {} x {} matrix cannot take a vector of size {} to one of size {}", name,
         transposed ? "the transpose of a" : "a", a.rows, a.columns, x.size, y.size);
  }
  if (overlap(y, x) || a.reads(y)) fail("{}: the output overlaps the input vector or the matrix", name);
  if (device.debug) a.check();
  return a.context;
}

void apply_dot(const Operator& a, Cell* dot, const AnyVector& y, const AnyVector& x) {
  if (a.rows != a.columns) fail("apply_dot: the matrix is {} x {}, not square", a.rows, a.columns);
  a.multiply(checked("apply_dot", a, view_of(y), view_of(x), false, y, x),
             Product{view_of(y), view_of(x)}.with_dot(dot, view_of(x)));
}

void residual(const Operator& a, Cell* squares, const AnyVector& r, const AnyVector& x, const AnyVector& b) {
  const Queue queue = checked("residual", a, view_of(r), view_of(x), false, r, x, b);
  if (view_of(b).size != a.rows) fail_sizes("residual", a.rows, view_of(b).size);
  if (view_of(b).data != view_of(r).data && overlap(view_of(r), view_of(b))) fail_overlap("residual");
  a.multiply(queue, Product::residual(view_of(r), view_of(x), view_of(b)).with_dot(squares, view_of(r)));
}

void apply_to_list(const Operator& a, const VectorList& y, Index y_stride, const VectorList& x,
                   Index x_stride, const Factor& alpha, const Factor& beta) {
  constexpr Index most_at_once = 16;
  Device& device = common_device("apply", a.context, y.context, x.context);
  const Index count = std::ssize(y.vectors);
  if (std::ssize(x.vectors) != count) fail("apply: X has {} vectors and Y has {}", x.vectors.size(), count);
  for (Index j = 0; j < count; ++j) {
    checked("apply", a, y.vectors[j], x.vectors[j], false, AnyVector(y.context, y.vectors[j]));
    for (Index i = 0; i < count; ++i) {
      if (overlap(y.vectors[j], x.vectors[i]) || (i != j && overlap(y.vectors[j], y.vectors[i])))
        fail("apply: output vector {} overlaps vector {} of an operand", j, i);
    }
  }
  for (Index j = 0; j < count;) {
    Product product = Product::update(y.vectors[j], x.vectors[j], alpha, beta);
    product.count = static_cast<int>(x_stride > 0 && y_stride > 0 ? smaller(most_at_once, count - j) : 1);
    product.x_stride = x_stride;
    product.y_stride = y_stride;
    a.multiply(device, product);
    j += product.count;
  }
}

}  // namespace
}  // namespace detail

using detail::ArithmeticEntry;
using detail::Cell;
using detail::Scalars;
using detail::view_of;

template <ArithmeticEntry T>
LinearOperator<T>::LinearOperator(const Context& context, Index rows, Index columns, Function multiply)
    : LinearOperator(context, rows, columns, std::move(multiply), {}) {}

template <ArithmeticEntry T>
LinearOperator<T>::LinearOperator(const Context& context, Index rows, Index columns, Function multiply,
                                  Abilities abilities)
    : LinearOperator(std::make_shared<detail::FunctionOperator<T>>(
          context, rows, columns, std::move(multiply), std::move(abilities))) {}

template <ArithmeticEntry T>
LinearOperator<T>::LinearOperator(std::shared_ptr<detail::Operator> body)
    : context_(body->context), body_(std::move(body)) {}

template <ArithmeticEntry T>
const std::shared_ptr<detail::Operator>& LinearOperator<T>::body() const {
  if (!body_) detail::fail("a sparse matrix is used after it was moved from");
  return body_;
}

template <ArithmeticEntry T>
Index LinearOperator<T>::rows() const {
  return body_ ? body_->rows : 0;
}

template <ArithmeticEntry T>
Index LinearOperator<T>::columns() const {
  return body_ ? body_->columns : 0;
}

template <ArithmeticEntry T>
void LinearOperator<T>::apply(DenseVector<T>& y, const DenseVector<T>& x, const Coefficient<Number<T>>& alpha,
                              const Coefficient<Number<T>>& beta, Op op) const {
  if (op == Op::conjugate && detail::ComplexEntry<T>)
    detail::fail("apply: a sparse matrix is conjugated only together with transposing");
  const bool transposed = op == Op::transpose || op == Op::conjugate_transpose;
  const detail::Queue queue = detail::checked("apply", *body(), view_of(y), view_of(x), transposed, y, x);
  const auto product =
      detail::Product::update(view_of(y), view_of(x), Scalars::factor("apply", context_, alpha),
                              Scalars::factor("apply", context_, beta));
  if (transposed) body_->multiply_transposed(queue, product, op == Op::conjugate_transpose);
  else body_->multiply(queue, product);
}

template <ArithmeticEntry T>
void LinearOperator<T>::apply(MultiVector<T>& y, const MultiVector<T>& x, const Coefficient<Number<T>>& alpha,
                              const Coefficient<Number<T>>& beta) const {
  using detail::Containers;
  detail::apply_to_list(*body(), Containers::list(y), Containers::stride(y), Containers::list(x),
                        Containers::stride(x), Scalars::factor("apply", context_, alpha),
                        Scalars::factor("apply", context_, beta));
}

template <ArithmeticEntry T>
Number<T> LinearOperator<T>::apply_dot(DenseVector<T>& y, const DenseVector<T>& x) const {
  return detail::from_cell<Number<T>>(
      detail::device_of(context_)->wait_for([&](Cell* dot) { detail::apply_dot(*body(), dot, y, x); }));
}

template <ArithmeticEntry T>
void LinearOperator<T>::apply_dot(Scalar<Number<T>>& result, DenseVector<T>& y,
                                  const DenseVector<T>& x) const {
  detail::apply_dot(*body(), Scalars::cell("apply_dot", context_, result), y, x);
}

template <ArithmeticEntry T>
void LinearOperator<T>::residual(DenseVector<T>& r, const DenseVector<T>& x, const DenseVector<T>& b) const {
  detail::residual(*body(), nullptr, r, x, b);
}

template <ArithmeticEntry T>
double LinearOperator<T>::residual_norm2sqr(DenseVector<T>& r, const DenseVector<T>& x,
                                            const DenseVector<T>& b) const {
  return detail::device_of(context_)
      ->wait_for([&](Cell* squares) { detail::residual(*body(), squares, r, x, b); })
      .re;
}

template <ArithmeticEntry T>
void LinearOperator<T>::residual_norm2sqr(Scalar<double>& result, DenseVector<T>& r, const DenseVector<T>& x,
                                          const DenseVector<T>& b) const {
  detail::residual(*body(), Scalars::cell("residual", context_, result), r, x, b);
}

template <ArithmeticEntry T>
DenseVector<T> LinearOperator<T>::row_sums() const {
  DenseVector<T> ones(context_, columns(), uninitialized);
  DenseVector<T> sums(context_, rows(), uninitialized);
  ones.fill(1.0);
  apply(sums, ones);
  return sums;
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> LinearOperator<T>::to_csr() const {
  const std::optional<detail::CsrStorage> entries = body()->entries();
  if (!entries) detail::fail("to_csr: the operator is matrix-free or distributed, or has a part that is");
  return detail::Containers::csr<T>(body_->reads(entries->value_view()) ? entries->clone(context_)
                                                                        : *entries);
}

template <ArithmeticEntry T>
DenseVector<T> LinearOperator<T>::diagonal() const {
  DenseVector<T> diagonal(context_, detail::smaller(rows(), columns()), uninitialized);
  if (!body()->take_diagonal(view_of(diagonal)))
    detail::fail("diagonal: the operator is matrix-free, or has a part that is, and was given no diagonal");
  return diagonal;
}

template <ArithmeticEntry T>
DenseVector<T> detail::SparseMatrix<T>::value_view() const {
  const auto& stored = static_cast<const StoredOperator&>(*this->body());
  return Containers::vector<T>(stored.context, stored.values, stored.value_view.size);
}

template <class T>
const detail::Operator& detail::body_of(const LinearOperator<T>& a) {
  return *Containers::body(a);
}

template const detail::Operator& detail::body_of(const LinearOperator<float>&);
template const detail::Operator& detail::body_of(const LinearOperator<double>&);
template const detail::Operator& detail::body_of(const LinearOperator<std::complex<float>>&);
template const detail::Operator& detail::body_of(const LinearOperator<std::complex<double>>&);

template class detail::SparseMatrix<float>;
template class detail::SparseMatrix<double>;
template class detail::SparseMatrix<std::complex<float>>;
template class detail::SparseMatrix<std::complex<double>>;

template class LinearOperator<float>;
template class LinearOperator<double>;
template class LinearOperator<std::complex<float>>;
template class LinearOperator<std::complex<double>>;

}  // namespace lafem
