#include <lafem/arch/block/block.hpp>
#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {
namespace {

void check_pair(const char* operation, const BlockView& x, const BlockView& y) {
  if (x.size != y.size && x.count() > 0 && y.count() > 0) fail_sizes(operation, x.size, y.size);
  const bool is_built = [&]<class... X, class... Y>(List<List<X, Y>...>) {
    return ((x.format == tag_of<X>() && y.format == tag_of<Y>()) || ...);
  }(AlikeOrWider{});
  if (!is_built) fail_formats(operation, append(append(0, x.format), y.format));
}

/// With `twins`, vectors of the same number may be the very same.
void check_apart(const char* operation, std::span<const VectorView> outputs,
                 std::span<const VectorView> others, bool twins) {
  for (std::size_t j = 0; j < outputs.size(); ++j) {
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (overlap(outputs[j], others[i]) && !(twins && i == j && outputs[j].data == others[i].data)) {
        fail("{}: output vector {} overlaps vector {} of an operand", operation, j, i);
      }
    }
  }
}

}  // namespace

void block_axpy(const Queue& queue, const BlockView& z, const BlockView* y, const BlockView& x,
                const MatrixView& a, std::optional<Uplo> triangle) {
  const char* const name = "block_axpy";
  if (a.rows != x.count() || a.columns != z.count() || (y != nullptr && y->count() != z.count())) {
    fail("{}: {} x {} coefficients cannot add {} vectors to {}, giving {}", name, a.rows, a.columns,
         x.count(), (y != nullptr ? *y : z).count(), z.count());
  }
  check_pair(name, x, z);
  if (y != nullptr) check_pair(name, *y, z);
  check_apart(name, z.vectors, x.vectors, false);
  check_apart(name, z.vectors, z.vectors, true);
  if (y != nullptr) check_apart(name, z.vectors, y->vectors, true);
  if (z.count() == 0 || z.size == 0) return;

  const Activity activity(queue.device, name);
  const WorkMatrix weights = copy_of(queue, a, compute_format(z.format));
  if (triangle)
    pack_triangle(queue, weights, weights, {weights, Side::left, *triangle, Diag::non_unit}, {0, a.rows},
                  {0, a.columns});
  const BlockAxpy job{z, y, x, weights, triangle};
  if (queue.device.is_host()) generic::block_axpy(job);
  else if constexpr (has_cuda) cuda::block_axpy(queue, job);
  queue.device.count({1, flops_of(z.size * a.size(), z.format) / (triangle ? 2 : 1),
                      x.bytes() + (y != nullptr ? 2 : 1) * z.bytes()});
}

void block_dot(const Queue& queue, const BlockDot& job) {
  const char* const name = "block_dot";
  const auto& [g, x, y, hermitian] = job;
  if (g.rows != x.count() || g.columns != y.count() || (hermitian && g.rows != g.columns)) {
    fail("{}: the products of {} and {} vectors do not give a {}{} x {} matrix", name, x.count(), y.count(),
         hermitian ? "Hermitian " : "", g.rows, g.columns);
  }
  check_pair(name, x, y);
  for (const BlockView* block : {&x, &y}) {
    for (const VectorView& vector : block->vectors) {
      if (overlap(g, MatrixView::column(vector))) fail("{}: the result overlaps a vector", name);
    }
  }

  const Activity activity(queue.device, name);
  if (g.size() == 0 || x.size == 0) fill_matrix(queue, g, {zero});
  else if (queue.device.is_host()) generic::block_dot(job);
  else if constexpr (has_cuda) cuda::block_dot(queue, job);
  const Index parts = is_complex_format(g.format) ? 2 : 1;
  start_sums_across(queue, g.data, parts * g.rows, g.columns, parts * g.ld)();
  queue.device.count({1, flops_of(x.size * g.size(), g.format) / (hermitian ? 2 : 1),
                      x.bytes() + (x.table == y.table ? 0 : y.bytes())});
}

void block_shift(const Queue& queue, const BlockView& y, const BlockView& x, const VectorView& z,
                 std::span<const Cell> coefficients) {
  const char* const name = "block_axpy_then_axpby";
  if (x.count() != y.count() || std::ssize(coefficients) != 3 * y.count()) {
    fail("{}: there are {} and {} vectors, and {} coefficients where each pair takes 3", name, y.count(),
         x.count(), coefficients.size());
  }
  if (y.count() == 0) return;
  check_pair(name, x, y);
  if (z.size != x.size) fail_sizes(name, x.size, z.size);
  check_apart(name, y.vectors, x.vectors, false);
  for (const BlockView* output : {&x, &y}) {
    check_apart(name, output->vectors, output->vectors, true);
    check_apart(name, output->vectors, {&z, 1}, false);
  }
  if (z.size == 0) return;

  const Activity activity(queue.device, name);
  const Buffer resident(queue.device, std::ssize(coefficients), sizeof(Cell));
  queue.device.copy(resident.data(), coefficients.data(), static_cast<Index>(coefficients.size_bytes()));
  const BlockShift job{y, x, z, resident.as<Cell>()};
  if (queue.device.is_host()) generic::block_shift(job);
  else if constexpr (has_cuda) cuda::block_shift(queue, job);
  queue.device.count(
      {1, flops_of(3 * y.size * y.count(), y.format), 2 * (x.bytes() + y.bytes()) + z.bytes_with_scales()});
}

}  // namespace lafem::detail::arch
