#include <lafem/arch/cuda/block.cuh>
#include <lafem/arch/three_term.hpp>

namespace lafem::detail::cuda {
namespace {

template <class X, class Y>
__global__ void __launch_bounds__(block_threads)
    add_combinations(Columns z, Columns y, Columns x, const Compute<Y>* a, bool upper, bool lower, Index size,
                     bool aligned) {
  using T = Compute<Y>;
  using Shape = Run<T, Y>;
  const int groups = (z.count + reach - 1) / reach;
  const Index run = warp_number() / groups;
  const int first = static_cast<int>(warp_number() - run * groups) * reach;
  if (run * Shape::rows >= size) return;
  const Range rows = weighted_rows(upper, lower, x.count, first, first + reach);
  const auto end = static_cast<int>(rows.first + rows.count);

  for (int i = first; x.count > reach && i < x.count; i += groups * reach)
    prefetch_group<Shape, X>(x, i, run, size);

  on_run<Shape>(run, size, aligned, [&](auto whole, const VectorRun& mine) {
    T sum[reach][Shape::width]{};
    if (y.table != nullptr) load_group<Shape, Y, whole.value>(sum, y, first, mine);
    for (auto i = static_cast<int>(rows.first); i < end; i += reach) {
      T entries[reach][Shape::width];
      load_group<Shape, X, whole.value>(entries, x, i, mine);
#pragma unroll
      for (int k = 0; k < reach * reach; ++k) {
        if (i + k / reach >= end) break;
        const T weight = a[i + k / reach + smaller(first + k % reach, z.count - 1) * x.count];
#pragma unroll
        for (int e = 0; e < Shape::width; ++e) sum[k % reach][e] += weight * entries[k / reach][e];
      }
    }
#pragma unroll
    for (int j = 0; j < reach; ++j) {
      if (first + j >= z.count) break;
      CursorFor<Shape, Out<Y>> output(z[first + j]);
#pragma unroll
      for (int e = 0; e < Shape::width; ++e) output.put(0, e, sum[j][e]);
      output.template store<whole.value>(0, mine);
    }
  });
}

template <class X, class Y>
__global__ void __launch_bounds__(block_threads)
    shift(Columns y, Columns x, Argument z, const Cell* coefficients, Index size, bool aligned) {
  using T = Compute<Y>;
  using Shape = Run<T, Y>;
  const Index run = warp_number() / y.count;
  const auto k = static_cast<int>(warp_number() - run * y.count);
  if (run * Shape::rows >= size) return;

  on_run<Shape>(run, size, aligned, [&](auto whole, const VectorRun& mine) {
    CursorFor<Shape, InOut<Y>> solution(y[k]);
    CursorFor<Shape, InOut<X>> direction(x[k]);
    CursorFor<Shape, In<X>> shared(&z);
    solution.template load<whole.value>(0, mine);
    direction.template load<whole.value>(0, mine);
    shared.template load<whole.value>(0, mine);
    const Cell* const abc = coefficients + 3 * k;
#pragma unroll
    for (int e = 0; e < Shape::width; ++e) {
      if (!whole.value && !mine.has(e)) continue;
      T new_y = solution.get(0, e, 0);
      T new_x = direction.get(0, e, 0);
      arch::AxpyThenAxpby{}(new_y, cast<T>(abc[0]), new_x, cast<T>(abc[1]), shared.get(0, e, 0),
                            cast<T>(abc[2]));
      solution.put(0, e, new_y);
      direction.put(0, e, new_x);
    }
    solution.template store<whole.value>(0, mine);
    direction.template store<whole.value>(0, mine);
  });
}

}  // namespace

void block_axpy(const Queue& queue, const BlockAxpy& job) {
  const CudaDevice::Launch launch(queue.device, "block_axpy");
  const bool aligned =
      are_aligned({job.z.vectors, job.x.vectors, (job.y != nullptr ? *job.y : job.z).vectors});
  with_pair(job.x.format, job.z.format, AlikeOrWider{}, [&](auto x, auto y) {
    using Y = decltype(y);
    const Index count = divide_up(job.z.size, Run<Compute<Y>, Y>::rows) * divide_up(job.z.count(), reach);
    add_combinations<decltype(x), Y><<<blocks_for(count), block_threads, 0, launch.stream()>>>(
        columns_of(job.z), job.y != nullptr ? columns_of(*job.y) : Columns{}, columns_of(job.x),
        static_cast<const Compute<Y>*>(job.a.data), job.triangle == Uplo::upper, job.triangle == Uplo::lower,
        job.z.size, aligned);
  });
  launch.finish();
}

void block_shift(const Queue& queue, const BlockShift& job) {
  const CudaDevice::Launch launch(queue.device, "block_axpy_then_axpby");
  with_pair(job.x.format, job.y.format, AlikeOrWider{}, [&](auto x, auto y) {
    using Y = decltype(y);
    const Index count = divide_up(job.z.size, Run<Compute<Y>, Y>::rows) * job.y.count();
    shift<decltype(x), Y><<<blocks_for(count), block_threads, 0, launch.stream()>>>(
        columns_of(job.y), columns_of(job.x), argument_for(job.z), job.coefficients, job.z.size,
        are_aligned({job.y.vectors, job.x.vectors, {&job.z, 1}}));
  });
  launch.finish();
}

}  // namespace lafem::detail::cuda
