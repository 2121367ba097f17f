#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/dense/panels.hpp>
#include <lafem/arch/dense/triangular.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/arch/engine/run_on_matrices.hpp>
#include <lafem/util/fail.hpp>

#include <bit>

namespace lafem::detail::arch {
namespace {

bool is_narrow(Format format) { return format != compute_format(format); }

bool wants_tf32(const Queue& queue, Format format, const DenseOptions& options) {
  return options.tf32 && !queue.device.is_host() && format == single_format(format);
}

/// A product spends width / order of its flops on the zeros of the diagonal blocks, while narrower panels
/// leave more of the GPU idle between launches.
Index panel_width(Index order, Format format) {
  const Index panels = is_narrow(format) ? 8 : 16;
  return larger<Index>(static_cast<Index>(std::bit_ceil<std::size_t>(order)) / panels, 32);
}

// The two choices below are for GPUs, and follow measurements against cuBLAS on an H100.

/// Whether to multiply in place by way of a copy of b. cuBLAS is up to five times slower in place, and one
/// large copy is quicker than one for each panel.
bool copy_pays(const Triangle& t, const MatrixView& b) {
  if (b.format == Format::float32 && t.order() < 384) return false;
  return b.bytes() <= Index{b.format == Format::complex64 ? 64 : 256} << 20;
}

bool panels_pay(const Triangle& t, const MatrixView& b, bool in_place) {
  const Index size = smaller(t.order(), line_length(t.side, b));
  if (b.format == Format::complex64) return !in_place && size >= 2048;
  return is_narrow(b.format) || (b.format == Format::float64 && in_place && size >= 4096);
}

/// Each panel of the result is one gemm with a strip of the triangle, so it is summed in one go and rounded
/// once.
void multiply_in_panels(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b,
                        Cell alpha, const DenseOptions& options) {
  const Index width = smaller(panel_width(t.order(), b.format), t.order());
  const WorkMatrix strip_room(queue.device, width, t.order(), b.format);
  const WorkMatrix result_room(queue.device, c.is(b) ? width : 0, line_length(t.side, c), c.format);

  for (const Panel panel : Panels({0, t.order()}, width, product_direction(t.side, t.shape()))) {
    const Range input = joined(panel.lines, panel.ahead);
    const OpView stored = coupling(t.side, t.matrix, panel.lines, input);
    const OpView strip = pack_triangle(queue, strip_room.like(stored.stored), stored, t, panel.lines, input);
    const MatrixView output = lines(t.side, c, panel.lines);
    const MatrixView result = c.is(b) ? result_room.like(output) : output;
    gemm(queue, result, t.side, strip, lines(t.side, b, input), alpha, zero, options);
    copy(queue, output, result);
  }
}

void count_triangular(const Queue& queue, const Triangle& t, const MatrixView& b) {
  queue.device.count(
      {1, flops_of(b.size() * t.order(), b.format) / 2, t.matrix.stored.bytes() / 2 + 2 * b.bytes()});
}

void multiply_by_vendor(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b,
                        Cell alpha) {
  DenseVendor::of(queue).trmm(queue, c, t.with(VendorOperand(queue, t.matrix).view()), b, alpha);
  count_triangular(queue, t, b);
}

void solve_by_vendor(const Queue& queue, const MatrixView& b, const Triangle& t, Cell alpha) {
  DenseVendor::of(queue).trsm(queue, b, t.with(VendorOperand(queue, t.matrix).view()), alpha);
  count_triangular(queue, t, b);
}

/// Each panel takes in those solved before it with one gemm, and is then solved with its diagonal block.
void solve_in_panels(const Queue& queue, const MatrixView& b, const Triangle& t, Cell alpha,
                     const DenseOptions& options) {
  for (const Panel panel :
       Panels({0, t.order()}, panel_width(t.order(), b.format), solve_direction(t.side, t.shape()))) {
    const MatrixView unknowns = lines(t.side, b, panel.lines);
    gemm(queue, unknowns, t.side, coupling(t.side, t.matrix, panel.lines, panel.visited),
         lines(t.side, b, panel.visited), -one, alpha, options);
    solve_by_vendor(queue, unknowns, t.diagonal_block(panel.lines), one);
  }
}

/// Runs trmm or trsm on float copies of 16-bit operands.
void in_float(decltype(trmm) operation, const Queue& queue, const MatrixView& c, const Triangle& t,
              const MatrixView& b, Cell alpha) {
  const WorkMatrix wide_t = copy_of(queue, t.matrix.stored, Format::float32);
  const WorkMatrix wide_b = copy_of(queue, b, Format::float32);
  operation(queue, wide_b, t.with({wide_t, t.matrix.op}), wide_b, alpha, {});
  copy(queue, c, wide_b);
}

}  // namespace

void check_triangular(const char* operation, const MatrixView& c, const Triangle& t, const MatrixView& b) {
  const MatrixView& a = t.matrix.stored;
  if (a.rows != a.columns || a.rows != line_count(t.side, b)) {
    fail("{}: a triangular matrix of {} x {} does not fit on the {} of one of {} x {}", operation, a.rows,
         a.columns, t.side == Side::left ? "left" : "right", b.rows, b.columns);
  }
  check_entrywise(operation, c, b);
  if (a.format != b.format || (c.format != b.format && c.format != compute_format(b.format))) {
    fail_formats(operation, append(append(append(0, a.format), b.format), c.format));
  }
  if (overlap(c, a)) fail("{}: the output overlaps the triangular matrix", operation);
}

void trmm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b, Cell alpha,
          const DenseOptions& options) {
  check_triangular("trmm", c, t, b);
  const Activity activity(queue.device, "trmm");
  if (c.size() == 0 || alpha == zero) return rescale(queue, c, zero);

  const Kernels kernels = queue.device.kernels;
  const bool our_choice = kernels == Kernels::automatic && !queue.device.is_host();
  if (our_choice && c.is(b) && copy_pays(t, b)) {
    trmm(queue, c, t, copy_of(queue, b, b.format), alpha, options);
  } else if (kernels == Kernels::own || wants_tf32(queue, b.format, options) ||
             (our_choice && panels_pay(t, b, c.is(b)))) {
    multiply_in_panels(queue, c, t, b, alpha, options);
  } else if (is_narrow(b.format)) {
    in_float(trmm, queue, c, t, b, alpha);
  } else {
    multiply_by_vendor(queue, c, t, b, alpha);
  }
}

void trsm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b, Cell alpha,
          const DenseOptions& options) {
  check_triangular("trsm", c, t, b);
  const Activity activity(queue.device, "trsm");
  if (c.size() == 0 || alpha == zero) return rescale(queue, c, zero);

  // Later unknowns are computed from earlier ones, so those must not have been rounded to 16 bits.
  if (is_narrow(b.format)) return in_float(trsm, queue, c, t, b, alpha);

  copy(queue, c, b);
  if (queue.device.kernels == Kernels::own || wants_tf32(queue, b.format, options))
    solve_in_panels(queue, c, t, alpha, options);
  else solve_by_vendor(queue, c, t, alpha);
}

}  // namespace lafem::detail::arch
