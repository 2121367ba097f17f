#include <lafem/arch/cuda/block.cuh>

namespace lafem::detail::cuda {
namespace {

/// A warp's rows, and the first of its side x side products.
struct Share {
  Index chunk;
  int row;
  int column;
};

__device__ Share share_of_warp(const Columns& x, const Columns& y, int side) {
  const int down = (x.count + side - 1) / side;
  const int tiles = down * ((y.count + side - 1) / side);
  const Index chunk = warp_number() / tiles;
  const auto tile = static_cast<int>(warp_number() - chunk * tiles);
  return {chunk, tile % down * side, tile / down * side};
}

/// A warp sums reach x reach products over every `chunks`-th run, and leaves them in
/// partials[product][chunk].
template <class X, class Y>
__global__ void __launch_bounds__(block_threads)
    sum_products(Sum<Wide<Y>>* partials, Columns x, Columns y, bool hermitian, Index size, Index chunks,
                 bool aligned) {
  using W = Wide<Y>;
  using Shape = Run<W, Select<is_complex<Y>, W, Y>>;
  const auto [chunk, row, column] = share_of_warp(x, y, reach);
  if (chunk >= chunks || (hermitian && row > column)) return;

  Sum<W> sums[reach * reach]{};
  for (Index run = chunk; run * Shape::rows < size; run += chunks) {
    if (x.count + y.count <= reach) {  // so few vectors keep too little in flight
      prefetch_group<Shape, X>(x, row, run + chunks, size);
      prefetch_group<Shape, Y>(y, column, run + chunks, size);
    }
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

constexpr int wide_reach = 16;

/// c += a b for an 8 x 4 and a 4 x 8 matrix on the tensor cores.
/// Thread t holds a(t / 4, t % 4), b(t % 4, t / 4) and c(t / 4, 2 (t % 4) + k).
__device__ __forceinline__ void add_product([[maybe_unused]] double (&c)[2], [[maybe_unused]] double a,
                                            [[maybe_unused]] double b) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a), "d"(b));
#endif
}

/// Four threads share each vector, and take its packs in turn.
template <class W, class Widest>
struct Quartet : Run<W, Widest> {
  static constexpr int packs = 4;
  static constexpr Index rows = 4 * packs * Run<W, Widest>::width;
};

/// sum_products for wide_reach x wide_reach products, in which no two threads load the same entry.
template <class X, class Y>
__global__ void __launch_bounds__(block_threads)
    sum_many_products(Sum<Wide<Y>>* partials, Columns x, Columns y, bool hermitian, Index size, Index chunks,
                      bool aligned) {
  using W = Wide<Y>;
  using Shape = Quartet<W, Select<is_complex<Y>, W, Y>>;
  const auto [chunk, row, column] = share_of_warp(x, y, wide_reach);
  if (chunk >= chunks || (hermitian && row > column)) return;
  const int own = threadIdx.x % warp_size / 4;
  CursorFor<Shape, In<X>> left[] = {CursorFor<Shape, In<X>>(x[row + own]),
                                    CursorFor<Shape, In<X>>(x[row + own + 8])};
  CursorFor<Shape, In<Y>> right[] = {CursorFor<Shape, In<Y>>(y[column + own]),
                                     CursorFor<Shape, In<Y>>(y[column + own + 8])};

  double re[4][2]{};
  double im[4][2]{};
  const auto add_run = [&](auto whole, Index first) {
    const auto pack_at = [&](int pack) {
      return VectorRun(first + (4 * pack + threadIdx.x % 4) * Shape::width, size, 0);
    };
#pragma unroll
    for (int k = 0; k < 2 * Shape::packs; ++k) {
      left[k / Shape::packs].template load<whole.value>(k % Shape::packs, pack_at(k % Shape::packs));
      right[k / Shape::packs].template load<whole.value>(k % Shape::packs, pack_at(k % Shape::packs));
    }
#pragma unroll
    for (int k = 0; k < 4 * Shape::packs * Shape::width; ++k) {
      const int pack = k / 4 / Shape::width;
      const int entry = k / 4 % Shape::width;
      const bool inside = whole.value || pack_at(pack).has(entry);
      const W a = inside ? left[k % 2].get(pack, entry, 0) : W{};
      const W b = inside ? right[k / 2 % 2].get(pack, entry, 0) : W{};
      add_product(re[k % 4], real(a), real(b));
      if constexpr (is_complex<W>) {
        add_product(re[k % 4], a.im, b.im);
        add_product(im[k % 4], a.re, b.im);
        add_product(im[k % 4], -a.im, b.re);
      }
    }
  };
  for (Index first = chunk * Shape::rows; first < size; first += chunks * Shape::rows) {
    if (aligned && first + Shape::rows <= size) add_run(std::true_type{}, first);
    else add_run(std::false_type{}, first);
  }
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    const int i = row + k / 2 % 2 * 8 + own;
    const int j = column + k / 4 * 8 + threadIdx.x % 4 * 2 + k % 2;
    Sum<W> total{};
    total.add(cast<W>(Cell{re[k / 2][k % 2], im[k / 2][k % 2]}));
    if (i < x.count && j < y.count) partials[(i + Index{j} * x.count) * chunks + chunk] = total;
  }
}

/// Whether the code that runs here was compiled for tensor cores that take doubles.
bool has_tensor_cores() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, sum_many_products<double, double>) == cudaSuccess &&
         attributes.ptxVersion >= 80;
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

}  // namespace

void block_dot(const Queue& queue, const BlockDot& job) {
  constexpr Index least_rows = 1024;  // of a chunk, so that its sums are worth merging
  const CudaDevice::Launch launch(queue.device, "block_dot");
  const bool many = job.g.size() > 64 && smaller(job.g.rows, job.g.columns) > reach && has_tensor_cores();
  const Index side = many ? wide_reach : reach;
  const Index tiles = divide_up(job.g.rows, side) * divide_up(job.g.columns, side);
  const Index chunks = smaller(divide_up(job.x.size, least_rows), divide_up(16384, tiles));
  const Buffer partials(queue.device, chunks * job.g.size(), bytes_of(job.g.format));

  with_pair(job.x.format, job.y.format, AlikeOrWider{}, [&](auto x, auto y) {
    using X = decltype(x);
    using Y = decltype(y);
    const auto kernel = many ? sum_many_products<X, Y> : sum_products<X, Y>;
    kernel<<<blocks_for(chunks * tiles), block_threads, 0, launch.stream()>>>(
        partials.as<Sum<Wide<Y>>>(), columns_of(job.x), columns_of(job.y), job.hermitian, job.x.size, chunks,
        are_aligned({job.x.vectors, job.y.vectors}));
    finish_products<Wide<Y>><<<static_cast<unsigned>(job.g.size()), block_threads, 0, launch.stream()>>>(
        job.g, partials.as<Sum<Wide<Y>>>(), chunks, job.hermitian);
  });
  launch.finish();
}

}  // namespace lafem::detail::cuda
