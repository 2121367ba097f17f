#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/norms.hpp>
#include <lafem/arch/dense/transpose.hpp>
#include <lafem/container/call.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/dense_matrix.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace arch = detail::arch;
using detail::Buffer;
using detail::Call;
using detail::device_of;
using detail::Entry;
using detail::fail;
using detail::MatrixView;
using detail::view_of;

namespace {

/// The entries from a matrix's first to its last.
Index extent(Index rows, Index columns, Index ld) {
  return rows == 0 || columns == 0 ? 0 : (columns - 1) * ld + rows;
}

double norm_of(const detail::AnyMatrix& a, arch::MatrixNorm norm) {
  detail::Device& device = *device_of(a.context);
  return device.wait_for([&](detail::Cell* result) { arch::matrix_norm(device, result, a.view, norm); }).re;
}

Index checked_count(Index rows, Index columns, std::size_t given) {
  const Index count = detail::entry_count("a dense matrix", rows, columns);
  if (static_cast<Index>(given) != count)
    fail("a {} x {} matrix has {} entries, but {} are given", rows, columns, count, given);
  return count;
}

}  // namespace

template <Entry T>
DenseMatrix<T>::DenseMatrix(const Context& context, Index rows, Index columns, Uninitialized /*tag*/)
    : DenseMatrix(context, Buffer(context, detail::entry_count("a dense matrix", rows, columns), sizeof(T)),
                  rows, columns, rows) {}

template <Entry T>
DenseMatrix<T>::DenseMatrix(const Context& context, Index rows, Index columns)
    : DenseMatrix(context, rows, columns, uninitialized) {
  device_of(context)->set_bytes(data(), 0, view_of(*this).bytes());
}

template <Entry T>
DenseMatrix<T>::DenseMatrix(const Context& context, Index rows, Index columns, std::span<const T> entries)
    : DenseMatrix(context, Buffer(context, checked_count(rows, columns, entries.size()), sizeof(T)), rows,
                  columns, rows) {
  device_of(context)->copy_and_wait(data(), entries.data(), view_of(*this).bytes());
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::identity(const Context& context, Index order) {
  DenseMatrix result(context, order, order);
  arch::fill_matrix(*device_of(context), MatrixView{result.data(), 1, order, order + 1, detail::format_of<T>},
                    {detail::one});
  return result;
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::pinned(const Context& gpu, Index rows, Index columns) {
  const Index count = detail::entry_count("a dense matrix", rows, columns);
  DenseMatrix result(Context(Backend::generic),
                     Buffer(*device_of(gpu), count, sizeof(T), detail::Memory::pinned), rows, columns, rows);
  result.fill(0);
  return result;
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::view(const Context& context, T* entries, Index rows, Index columns,
                                    Index leading_dimension) {
  detail::entry_count("a dense matrix", rows, columns);
  if (leading_dimension < rows || double(leading_dimension) * double(columns) > 0x1p58) {
    fail(
        "view: a {} x {} matrix cannot lie in storage of {} x {}; the leading dimension is at least the rows",
        rows, columns, leading_dimension, columns);
  }
  return {context, Buffer::borrow(context, entries, extent(rows, columns, leading_dimension), alignof(T)),
          rows, columns, leading_dimension};
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::clone(const Context& target) const {
  DenseMatrix result(target, rows_, columns_, uninitialized);
  result.copy(*this);
  return result;
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::after(Op op) const {
  DenseMatrix result(context_, columns_, rows_, uninitialized);
  result.copy(*this, op);
  return result;
}

template <Entry T>
DenseMatrix<T> DenseMatrix<T>::slice(detail::Range rows, detail::Range columns) const {
  if (rows.first < 0 || rows.count < 0 || rows.count > rows_ - rows.first || columns.first < 0 ||
      columns.count < 0 || columns.count > columns_ - columns.first) {
    fail("block: {} x {} entries from ({}, {}) on do not lie in a {} x {} matrix", rows.count, columns.count,
         rows.first, columns.first, rows_, columns_);
  }
  const Index offset = rows.count == 0 || columns.count == 0 ? 0 : rows.first + columns.first * ld_;
  return {context_, buffer_.from(offset * Index{sizeof(T)}), rows.count, columns.count, ld_};
}

template <Entry T>
DenseVector<T> DenseMatrix<T>::column_view(Index j) const {
  if (j < 0 || j >= columns_) fail("column: {} is outside a {} x {} matrix", j, rows_, columns_);
  return slice({0, rows_}, {j, 1}).storage();
}

template <Entry T>
DenseVector<T> DenseMatrix<T>::storage() const {
  return detail::Containers::vector<T>(context_, buffer_, extent(rows_, columns_, ld_));
}

template <Entry T>
Index DenseMatrix<T>::place(const char* operation, Index row, Index column) const {
  if (row < 0 || row >= rows_ || column < 0 || column >= columns_) {
    fail("{}: ({}, {}) is outside the {} x {} matrix", operation, row, column, rows_, columns_);
  }
  return row + column * ld_;
}

template <Entry T>
std::vector<T> DenseMatrix<T>::to_vector() const {
  std::vector<T> entries(rows_ * columns_);
  view(Context(Backend::generic), entries.data(), rows_, columns_, rows_).copy(*this);
  return entries;
}

template <Entry T>
T DenseMatrix<T>::get(Index row, Index column) const {
  return storage().get(place("get", row, column));
}

template <Entry T>
void DenseMatrix<T>::set(Index row, Index column, T value) {
  storage().set(place("set", row, column), value);
}

template <Entry T>
void DenseMatrix<T>::fill(const Coefficient<Number<T>>& a) {
  arch::fill_matrix(*device_of(context_), view_of(*this), detail::Scalars::factor("fill", context_, a));
}

template <Entry T>
void DenseMatrix<T>::fill_random(std::uint64_t seed) {
  if (!view_of(*this).has_gaps()) return storage().fill_random(seed);
  DenseMatrix packed(context_, rows_, columns_, uninitialized);
  packed.fill_random(seed);
  copy(packed);
}

template <Entry T>
void DenseMatrix<T>::scale(const DenseMatrix& x, const Coefficient<Number<T>>& a) {
  Call("scale", context_).queue<arch::scale_matrix>(*this, x, a);
}

template <Entry T>
void DenseMatrix<T>::axpy(const DenseMatrix& x, const Coefficient<Number<T>>& a) {
  Call("axpy", context_).queue<arch::axpy_matrix>(*this, x, a);
}

template <Entry T>
void DenseMatrix<T>::copy(const DenseMatrix& x, Op op) {
  arch::apply_op(detail::common_device("copy", context_, x.context_), view_of(*this), {view_of(x), op});
}

template <Entry T>
double DenseMatrix<T>::norm_frobenius() const {
  return norm_of(*this, arch::MatrixNorm::frobenius);
}

template <Entry T>
double DenseMatrix<T>::norm_max() const {
  return norm_of(*this, arch::MatrixNorm::largest_entry);
}

template <Entry T>
double DenseMatrix<T>::norm1() const {
  return norm_of(*this, arch::MatrixNorm::column_sums);
}

template <Entry T>
double DenseMatrix<T>::norm_inf() const {
  return norm_of(*this, arch::MatrixNorm::row_sums);
}

template <Entry T>
void DenseMatrix<T>::apply(DenseVector<T>& y, const DenseVector<T>& x, Number<T> alpha, Number<T> beta,
                           Op op) const {
  detail::Device& device = detail::common_device("apply", context_, y.context(), x.context());
  const MatrixView output = MatrixView::column(view_of(y));
  const MatrixView input = MatrixView::column(view_of(x));
  arch::check_gemm("apply", output, {view_of(*this), op}, input);
  arch::gemm(device, output, {view_of(*this), op}, input, detail::to_cell(alpha), detail::to_cell(beta));
}

template class DenseMatrix<Half>;
template class DenseMatrix<BFloat16>;
template class DenseMatrix<float>;
template class DenseMatrix<double>;
template class DenseMatrix<std::complex<float>>;
template class DenseMatrix<std::complex<double>>;

}  // namespace lafem
