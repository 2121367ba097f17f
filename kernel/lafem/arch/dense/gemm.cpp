#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/panels.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {
namespace {

/// OpenBLAS has no 16-bit gemm: panels of the inputs are widened, and summed into floats.
void gemm_in_float(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                   Cell beta) {
  if (c.format != Format::float32) {
    const WorkMatrix sums(queue.device, c.rows, c.columns, Format::float32);
    if (beta != zero) copy(queue, sums, c);
    gemm_in_float(queue, sums, a, b, alpha, beta);
    copy(queue, c, sums);
    return;
  }
  const Index depth = smaller<Index>(a.columns(), 512);
  const WorkMatrix a_room(queue.device, c.rows, depth, Format::float32);
  const WorkMatrix b_room(queue.device, depth, c.columns, Format::float32);
  const auto widened = [&](const WorkMatrix& room, const OpView& part) {
    copy(queue, room.like(part.stored), part.stored);
    return OpView(room.like(part.stored), part.op);
  };
  for (const Panel panel : Panels({0, a.columns()}, depth)) {
    DenseVendor::of(queue).gemm(queue, c, widened(a_room, a.block({0, c.rows}, panel.lines)),
                                widened(b_room, b.block(panel.lines, {0, c.columns})), alpha,
                                panel.visited.count == 0 ? beta : one, false);
  }
}

}  // namespace

VendorOperand::VendorOperand(const Queue& queue, const OpView& a) : view_(a) {
  if (a.op != Op::conjugate) return;
  view_ = OpView(conjugated_.emplace(queue.device, a.rows(), a.columns(), a.stored.format));
  conjugate(queue, view_.stored, a.stored);
}

void check_gemm_shapes(const char* operation, const MatrixView& c, const OpView& a, const OpView& b) {
  if (a.columns() != b.rows() || c.rows != a.rows() || c.columns != b.columns()) {
    fail("{}: {} x {} times {} x {} (after their ops) does not give the output's {} x {}", operation,
         a.rows(), a.columns(), b.rows(), b.columns(), c.rows, c.columns);
  }
  const Format input = a.stored.format;
  if (b.stored.format != input || (c.format != input && c.format != compute_format(input))) {
    fail_formats(operation, append(append(append(0, input), b.stored.format), c.format));
  }
}

void check_gemm(const char* operation, const MatrixView& c, const OpView& a, const OpView& b) {
  check_gemm_shapes(operation, c, a, b);
  if (overlap(c, a.stored) || overlap(c, b.stored)) fail("{}: the output overlaps an input", operation);
}

void gemm(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha, Cell beta,
          const DenseOptions& options) {
  check_gemm("gemm", c, a, b);
  if (c.size() == 0) return;
  const Activity activity(queue.device, "gemm");
  if (a.columns() == 0 || alpha == zero) return rescale(queue, c, beta);

  if (queue.device.is_host() && a.stored.format != compute_format(a.stored.format))
    gemm_in_float(queue, c, a, b, alpha, beta);
  else
    DenseVendor::of(queue).gemm(queue, c, VendorOperand(queue, a).view(), VendorOperand(queue, b).view(),
                                alpha, beta, options.tf32);
  queue.device.count({1, flops_of(c.size() * a.columns(), c.format),
                      a.stored.bytes() + b.stored.bytes() + (beta == zero ? 1 : 2) * c.bytes()});
}

}  // namespace lafem::detail::arch
