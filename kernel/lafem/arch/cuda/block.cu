// In the block operations a warp takes a run of rows and a few of the outputs. The warps that take the other
// outputs of those rows are its neighbours, so what they share is read from memory once, and then from the
// caches.
#include <lafem/arch/block/block.hpp>
#include <lafem/arch/cuda/cursors.cuh>
#include <lafem/arch/three_term.hpp>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {
namespace {

constexpr int reach = 4;  // the vectors of a block that a warp has in registers at once
constexpr int warps = block_threads / warp_size;

/// One pack for each thread, of at most four entries so that the sums fit its registers.
template <class Type, class Widest>
struct Run {
  using T = Type;
  static constexpr int width = smaller<int>(16 / sizeof(Widest), 4);
  static constexpr int packs = 1;
  static constexpr Index rows = warp_size * width;
};

template <class Shape, class Kind>
using CursorFor = Cursor<Shape, Placed<Kind, 0, 0>>;

/// What kernels need of a BlockView.
struct Columns {
  const Argument* table;
  int count;

  /// Past the end it repeats the last, whose sums are then dropped.
  __device__ const Argument* operator[](int j) const { return table + smaller(j, count - 1); }
};

__device__ Index warp_number() { return Index{blockIdx.x} * warps + threadIdx.x / warp_size; }

/// Calls step(whole as a type, this thread's entries) for one run of rows.
template <class Shape, class Step>
__device__ __forceinline__ void on_run(Index run, Index size, bool aligned, const Step& step) {
  const VectorRun mine(run * Shape::rows + threadIdx.x % warp_size * Shape::width, size, 0);
  if (aligned && (run + 1) * Shape::rows <= size) step(std::true_type{}, mine);
  else step(std::false_type{}, mine);
}

/// Loads `reach` vectors from `first` on. Entries past the end are zero.
template <class Shape, class S, bool whole>
__device__ __forceinline__ void load_group(typename Shape::T (&values)[reach][Shape::width],
                                           const Columns& columns, int first, const VectorRun& mine) {
  CursorFor<Shape, In<S>> cursors[] = {
      CursorFor<Shape, In<S>>(columns[first]), CursorFor<Shape, In<S>>(columns[first + 1]),
      CursorFor<Shape, In<S>>(columns[first + 2]), CursorFor<Shape, In<S>>(columns[first + 3])};
#pragma unroll
  for (auto& cursor : cursors) cursor.template load<whole>(0, mine);
#pragma unroll
  for (int j = 0; j < reach; ++j) {
#pragma unroll
    for (int e = 0; e < Shape::width; ++e)
      values[j][e] = whole || mine.has(e) ? cursors[j].get(0, e, 0) : typename Shape::T{};
  }
}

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

/// A warp sums reach x reach products over every `chunks`-th run, and leaves them in
/// partials[product][chunk].
template <class X, class Y>
__global__ void __launch_bounds__(block_threads)
    sum_products(Sum<Wide<Y>>* partials, Columns x, Columns y, bool hermitian, Index size, Index chunks,
                 bool aligned) {
  using W = Wide<Y>;
  using Shape = Run<W, Select<is_complex<Y>, W, Y>>;
  const int down = (x.count + reach - 1) / reach;
  const int tiles = down * ((y.count + reach - 1) / reach);
  const Index chunk = warp_number() / tiles;
  const auto tile = static_cast<int>(warp_number() - chunk * tiles);
  const int row = tile % down * reach;
  const int column = tile / down * reach;
  if (chunk >= chunks || (hermitian && row > column)) return;

  Sum<W> sums[reach * reach]{};
  for (Index run = chunk; run * Shape::rows < size; run += chunks) {
    on_run<Shape>(run, size, aligned, [&](auto whole, const VectorRun& mine) {
      W left[reach][Shape::width];
      W right[reach][Shape::width];
      load_group<Shape, X, whole.value>(left, x, row, mine);
      load_group<Shape, Y, whole.value>(right, y, column, mine);
#pragma unroll
      for (int k = 0; k < reach * reach; ++k) {
#pragma unroll
        for (int e = 0; e < Shape::width; ++e) sums[k].add(conj(left[k % reach][e]) * right[k / reach][e]);
      }
    });
  }
#pragma unroll
  for (int k = 0; k < reach * reach; ++k) {
    const int i = row + k % reach;
    const int j = column + k / reach;
    if (i >= x.count || j >= y.count) continue;
    const Sum<W> total = merge_lanes<warp_size>(sums[k]);
    if (threadIdx.x % warp_size == 0) partials[(i + Index{j} * x.count) * chunks + chunk] = total;
  }
}

/// A thread block for each product.
template <class W>
__global__ void __launch_bounds__(block_threads)
    finish_products(MatrixView g, const Sum<W>* partials, Index chunks, bool hermitian) {
  const Index i = blockIdx.x % g.rows;
  const Index j = blockIdx.x / g.rows;
  if (hermitian && i > j) return;
  Sum<W> mine{};
#pragma unroll 4
  for (Index chunk = threadIdx.x; chunk < chunks; chunk += block_threads)
    mine.merge(partials[blockIdx.x * chunks + chunk]);
  const Cell total = merge_block(mine).result();
  if (threadIdx.x != 0) return;
  const W value = cast<W>(hermitian && i == j ? Cell{total.re, 0} : total);
  if (hermitian) static_cast<W*>(g.data)[j + i * g.ld] = conj(value);
  static_cast<W*>(g.data)[i + j * g.ld] = value;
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

Columns columns_of(const BlockView& block) { return {block.table, static_cast<int>(block.count())}; }

bool are_aligned(std::initializer_list<std::span<const VectorView>> blocks) {
  std::uintptr_t addresses = 0;
  for (const auto& vectors : blocks) {
    for (const VectorView& vector : vectors) addresses |= reinterpret_cast<std::uintptr_t>(vector.data);
  }
  return addresses % 16 == 0;
}

unsigned blocks_for(Index warp_count) { return static_cast<unsigned>(divide_up(warp_count, warps)); }

/// Calls visit(X{}, Y{}) for the pair that has these formats.
template <class Visit, class... X, class... Y>
void with_pair(Format x, Format y, List<List<X, Y>...> /*pairs*/, const Visit& visit) {
  ((x == tag_of<X>() && y == tag_of<Y>() ? visit(X{}, Y{}) : void()), ...);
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

void block_dot(const Queue& queue, const BlockDot& job) {
  constexpr Index warps_wanted = 16384;
  constexpr Index least_rows = 1024;  // of a chunk, so that its sums are worth merging
  const Index tiles = divide_up(job.g.rows, reach) * divide_up(job.g.columns, reach);
  const Index chunks = smaller(divide_up(job.x.size, least_rows), divide_up(warps_wanted, tiles));
  const Buffer partials(queue.device, chunks * job.g.size(), bytes_of(job.g.format));

  const CudaDevice::Launch launch(queue.device, "block_dot");
  with_pair(job.x.format, job.y.format, AlikeOrWider{}, [&](auto x, auto y) {
    using W = Wide<decltype(y)>;
    sum_products<decltype(x), decltype(y)><<<blocks_for(chunks * tiles), block_threads, 0, launch.stream()>>>(
        partials.as<Sum<W>>(), columns_of(job.x), columns_of(job.y), job.hermitian, job.x.size, chunks,
        are_aligned({job.x.vectors, job.y.vectors}));
    finish_products<W><<<static_cast<unsigned>(job.g.size()), block_threads, 0, launch.stream()>>>(
        job.g, partials.as<Sum<W>>(), chunks, job.hermitian);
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
