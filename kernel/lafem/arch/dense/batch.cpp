#include <lafem/arch/dense/batch.hpp>
#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/arch/engine/run_on_matrices.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail::arch {
namespace {

BatchOperand operand_for(const OpView& a) {
  const auto ld = static_cast<int>(a.stored.rows);
  return {a.stored.data, static_cast<int>(a.stored.size()), transposes(a.op) ? ld : 1,
          transposes(a.op) ? 1 : ld, conjugates(a.op)};
}

/// Our kernels are bound by memory. Once the flops matter, the vendors' register tiles and tensor cores win.
bool use_own_kernel(const Queue& queue, const BatchProduct& job, Format format) {
  if (queue.device.is_host() && format != compute_format(format)) return true;
#if LAFEM_HAS_CUDA
  if (!queue.device.is_host() && !cuda::fits_batch_kernel(job, format)) return false;
#endif
  if (queue.device.kernels != Kernels::automatic) return queue.device.kernels == Kernels::own;
  return job.n == 1 || std::max({job.m, job.n, job.k}) <= (queue.device.is_host() ? 8 : 16);
}

void check_counts(const char* operation, const BatchView& output, const BatchView& input) {
  if (output.count != input.count)
    fail("{}: the batches hold {} and {} matrices", operation, output.count, input.count);
}

}  // namespace

void batch_gemm(const Queue& queue, const BatchView& c, const BatchView& a, Op op_a, const BatchView& b,
                Op op_b, Cell alpha, Cell beta) {
  const OpView left(a.first, op_a);
  const OpView right(b.first, op_b);
  check_counts("batch gemm", c, a);
  check_counts("batch gemm", c, b);
  check_gemm_shapes("batch gemm", c.first, left, right);
  if (overlap(c.all(), a.all()) || overlap(c.all(), b.all()))
    fail("batch gemm: the output overlaps an input");
  if (c.all().size() == 0) return;
  const Activity activity(queue.device, "batch_gemm");
  if (left.columns() == 0 || alpha == zero) return rescale(queue, c.all(), beta);

  const Format format = c.first.format;
  const BatchProduct job{c.first.data,
                         operand_for(left),
                         operand_for(right),
                         static_cast<int>(c.first.rows),
                         static_cast<int>(c.first.columns),
                         static_cast<int>(left.columns()),
                         c.count,
                         alpha,
                         beta};
  if (!use_own_kernel(queue, job, format)) {
    const VendorOperand all_a(queue, {a.all(), op_a});
    const VendorOperand all_b(queue, {b.all(), op_b});
    const auto first_of = [](const VendorOperand& all, const MatrixView& shape) {
      return OpView(all.view().stored.block({0, shape.rows}, {0, shape.columns}), all.view().op);
    };
    DenseVendor::of(queue).gemm_batch(queue, c.first, first_of(all_a, a.first), first_of(all_b, b.first),
                                      alpha, beta, {c.count, c.first.size(), a.first.size(), b.first.size()});
  } else if (queue.device.is_host()) {
    generic::batch_product(job, format);
  } else if constexpr (has_cuda) {
    cuda::batch_product(queue, job, format);
  }
  queue.device.count({1, flops_of(c.all().size() * job.k, format),
                      a.all().bytes() + b.all().bytes() + (beta == zero ? 1 : 2) * c.all().bytes()});
}

void batch_invert(const Queue& queue, const BatchView& inverses, const BatchView& a, FirstIndex* failure) {
  check_counts("invert", inverses, a);
  const Index n = a.first.rows;
  if (a.first.columns != n || inverses.first.rows != n || inverses.first.columns != n) {
    fail("invert: the matrices are {} x {} and their inverses {} x {}; all must be square and alike", n,
         a.first.columns, inverses.first.rows, inverses.first.columns);
  }
  check_entrywise("invert", inverses.all(), a.all());
  if (a.all().size() == 0) return;

  const Activity activity(queue.device, "batch_invert");
  const BatchInversion job{inverses.first.data, a.first.data, static_cast<int>(n), a.count, failure};
  if (queue.device.is_host()) generic::batch_invert(job, a.first.format);
  else if constexpr (has_cuda) cuda::batch_invert(queue, job, a.first.format);
  queue.device.count({1, flops_of(a.all().size() * n, a.first.format), 2 * a.all().bytes()});
}

}  // namespace lafem::detail::arch
