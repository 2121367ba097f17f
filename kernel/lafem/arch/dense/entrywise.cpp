#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/engine/run_on_matrices.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/scale.hpp>

namespace lafem::detail::arch {

void fill_matrix(const Queue& queue, const MatrixView& y, const Factor& a) {
  run_on_matrices<Fill>(queue, a, y);
}

void scale_matrix(const Queue& queue, const MatrixView& y, const MatrixView& x, const Factor& a) {
  run_on_matrices<Scale>(queue, a, x, y);
}

void axpy_matrix(const Queue& queue, const MatrixView& y, const MatrixView& x, const Factor& a) {
  run_on_matrices<Axpy>(queue, a, x, y);
}

void conjugate(const Queue& queue, const MatrixView& y, const MatrixView& x) {
  run_on_matrices<Conjugate>(queue, x, y);
}

void copy(const Queue& queue, const MatrixView& y, const MatrixView& x) {
  if (x.format != y.format) {
    run_on_matrices<Convert>(queue, x, y);
    return;
  }
  check_entrywise("copy", y, x);
  if (y.is(x)) return;
  const Activity activity(queue.device, "copy");
  if (x.has_gaps() || y.has_gaps())
    queue.device.copy_runs(y.data, y.pitch(), x.data, x.pitch(), x.rows * bytes_of(x.format), x.columns);
  else queue.device.copy(y.data, x.data, x.bytes());
  queue.device.count({1, 0, 2 * x.bytes()});
}

WorkMatrix copy_of(const Queue& queue, const MatrixView& x, Format format) {
  WorkMatrix y(queue.device, x.rows, x.columns, format);
  copy(queue, y, x);
  return y;
}

void rescale(const Queue& queue, const MatrixView& y, Cell beta) {
  if (beta == zero) fill_matrix(queue, y, {zero});
  else if (beta != one) scale_matrix(queue, y, y, {beta});
}

}  // namespace lafem::detail::arch
