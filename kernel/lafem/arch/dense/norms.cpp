#include <lafem/arch/dense/norms.hpp>
#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/norm.hpp>

namespace lafem::detail::arch {

void matrix_norm(const Queue& queue, Cell* result, const MatrixView& a, MatrixNorm norm) {
  const Activity activity(queue.device, "matrix_norm");
  const bool along_rows = norm == MatrixNorm::row_sums;
  const bool sums_remain = along_rows ? a.columns > 1 : norm == MatrixNorm::column_sums && a.rows > 1;
  if (!a.has_gaps() && (!sums_remain || a.size() == 0)) {
    if (norm == MatrixNorm::frobenius) norm2(Queue::own_kernels(queue.device), result, a.entries());
    else max_abs(queue, result, a.entries());
    return;
  }
  constexpr Index length = ShrinkMatrix<double>::length;
  const WorkMatrix shrunk(queue.device, along_rows ? a.rows : divide_up(a.rows, length),
                          along_rows ? divide_up(a.columns, length) : a.columns, Format::float64);
  with_storage_type(a.format,
                    [&]<class S>(S) { for_each(queue, shrunk.size(), ShrinkMatrix<S>{a, shrunk, norm}); });
  queue.device.count({1, a.size(), a.bytes() + shrunk.bytes()});
  matrix_norm(queue, result, shrunk, norm);
}

}  // namespace lafem::detail::arch
