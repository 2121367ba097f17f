#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/transpose.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {

void apply_op(const Queue& queue, const MatrixView& y, const OpView& x) {
  if (y.rows != x.rows() || y.columns != x.columns()) {
    fail("copy: the output is {} x {}, but op(input) is {} x {}", y.rows, y.columns, x.rows(), x.columns());
  }
  if (y.size() == 0) return;
  if (x.op == Op::none) return copy(queue, y, x.stored);
  if (x.op == Op::conjugate) return conjugate(queue, y, x.stored);
  const Activity activity(queue.device, "transpose");
  if (y.is(x.stored)) return apply_op(queue, y, {copy_of(queue, x.stored, y.format), x.op});
  if (overlap(y, x.stored)) fail_overlap("transpose");

  if (queue.device.is_host()) generic::transpose(y, x.stored, conjugates(x.op));
  else if constexpr (has_cuda) cuda::transpose(queue, y, x.stored, conjugates(x.op));
  queue.device.count({1, 0, 2 * y.bytes()});
}

}  // namespace lafem::detail::arch
