#include <lafem/arch/dense/batch.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/matrix_batch.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::BatchView;
using detail::Entry;
using detail::fail;
using detail::max_batch_side;
using detail::to_cell;

namespace {

Index checked_size(Index count, Index rows, Index columns) {
  if (rows > max_batch_side || columns > max_batch_side) {
    fail("a batch holds matrices of up to {0} x {0}, not {1} x {2}", max_batch_side, rows, columns);
  }
  return detail::entry_count("a batch's matrix", rows, columns, count);
}

template <class T>
BatchView batch_of(const DenseVector<T>& entries, Index count, Index rows, Index columns) {
  return {detail::MatrixView::packed(detail::view_of(entries).data, rows, columns, detail::format_of<T>),
          count};
}

template <class T>
BatchView batch_of(const MatrixBatch<T>& a) {
  return batch_of(a.entries(), a.count(), a.rows(), a.columns());
}

}  // namespace

template <Entry T>
MatrixBatch<T>::MatrixBatch(const Context& context, Index count, Index rows, Index columns)
    : MatrixBatch(DenseVector<T>(context, checked_size(count, rows, columns)), count, rows, columns) {}

template <Entry T>
MatrixBatch<T>::MatrixBatch(DenseVector<T> entries, Index count, Index rows, Index columns)
    : entries_(std::move(entries)), count_(count), rows_(rows), columns_(columns) {
  if (entries_.size() != checked_size(count, rows, columns)) {
    fail("{} matrices of {} x {} cannot be made of {} entries", count, rows, columns, entries_.size());
  }
}

template <Entry T>
DenseMatrix<T> MatrixBatch<T>::matrix_view(Index i) const {
  if (i < 0 || i >= count_) fail("matrix: {} is outside a batch of {}", i, count_);
  const detail::Buffer& all = detail::Containers::buffer(entries_);
  return detail::Containers::matrix<T>(context(), all.from(i * rows_ * columns_ * Index{sizeof(T)}), rows_,
                                       columns_);
}

template <Entry T>
void MatrixBatch<T>::gemm(const MatrixBatch& a, const MatrixBatch& b, Op op_a, Op op_b, Number<T> alpha,
                          Number<T> beta) {
  detail::arch::batch_gemm(detail::common_device("batch gemm", context(), a.context(), b.context()),
                           batch_of(*this), batch_of(a), op_a, batch_of(b), op_b, to_cell(alpha),
                           to_cell(beta));
}

template <Entry T>
void MatrixBatch<T>::apply(DenseVector<T>& y, const DenseVector<T>& x, Number<T> alpha, Number<T> beta,
                           Op op) const {
  const BatchView a = batch_of(*this);
  const detail::OpView shape(a.first, op);
  if (x.size() != count_ * shape.columns() || y.size() != count_ * shape.rows()) {
    fail("apply: {} matrices of {} x {} (after the op) cannot take a vector of size {} to one of size {}",
         count_, shape.rows(), shape.columns(), x.size(), y.size());
  }
  detail::arch::batch_gemm(detail::common_device("apply", context(), y.context(), x.context()),
                           batch_of(y, count_, shape.rows(), 1), a, op,
                           batch_of(x, count_, shape.columns(), 1), Op::none, to_cell(alpha), to_cell(beta));
}

template <Entry T>
void MatrixBatch<T>::invert(const MatrixBatch& a) {
  detail::Device& device = detail::common_device("invert", context(), a.context());
  const auto failure = detail::collect<detail::FirstIndex>(context(), [&](detail::FirstIndex* first) {
    detail::arch::batch_invert(device, batch_of(*this), batch_of(a), first);
  });
  if (!failure.found()) return;
  const Index matrix = failure.value / max_batch_side;
  const Index pivot = failure.value % max_batch_side;
  throw PivotError(fmt::format("invert: matrix {} is singular: pivot {} (both counting from 0) is zero, lost "
                               "in rounding, or not finite",
                               matrix, pivot),
                   pivot, matrix);
}

template class MatrixBatch<Half>;
template class MatrixBatch<BFloat16>;
template class MatrixBatch<float>;
template class MatrixBatch<double>;
template class MatrixBatch<std::complex<float>>;
template class MatrixBatch<std::complex<double>>;

}  // namespace lafem
