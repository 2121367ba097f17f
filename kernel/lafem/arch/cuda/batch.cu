#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/dense/gauss_jordan.hpp>
#include <lafem/runtime/cuda_device.hpp>

#include <bit>

namespace lafem::detail::cuda {
namespace {

constexpr int shared_limit = 48 << 10;  // what a block gets without asking
constexpr int columns_each = 4;         // the columns of a result that one thread sums

extern __shared__ uint4 shared_memory[];

/// The whole block copies bytes into shared memory, 16 at a time where they are aligned.
template <class S>
__device__ void stage(S* to, const S* from, int count) {
  constexpr int width = 16 / sizeof(S);
  const int packs = reinterpret_cast<unsigned long>(from) % 16 == 0 ? count / width : 0;
#pragma unroll 2
  for (int i = threadIdx.x; i < packs; i += block_threads)
    reinterpret_cast<uint4*>(to)[i] = __ldg(reinterpret_cast<const uint4*>(from) + i);
  for (int i = packs * width + threadIdx.x; i < count; i += block_threads) to[i] = from[i];
}

/// A block takes `group` consecutive products, whose factors are two runs of memory.
template <class S>
__global__ void __launch_bounds__(block_threads) multiply(const BatchProduct job, int group) {
  using T = Compute<S>;
  const Index first = Index{blockIdx.x} * group;
  const auto count = static_cast<int>(smaller<Index>(group, job.count - first));
  S* const all_a = reinterpret_cast<S*>(shared_memory);
  S* const all_b = all_a + round_up(Index{group} * job.a.size, 16 / sizeof(S));
  stage(all_a, static_cast<const S*>(job.a.data) + first * job.a.size, count * job.a.size);
  stage(all_b, static_cast<const S*>(job.b.data) + first * job.b.size, count * job.b.size);
  __syncthreads();

  // A thread takes one row, and columns that are `stride` apart so that its neighbours read other banks.
  const unsigned stride = (job.n + columns_each - 1) / columns_each;
  for (unsigned item = threadIdx.x; item < count * stride * job.m; item += block_threads) {
    const unsigned row = item % unsigned(job.m);
    const unsigned column = item / unsigned(job.m) % stride;
    const unsigned which = item / unsigned(job.m) / stride;
    const S* const a = all_a + which * job.a.size;
    const S* const b = all_b + which * job.b.size;
    T sum[columns_each]{};
#pragma unroll 4
    for (int p = 0; p < job.k; ++p) {
      const T left = job.a.at(a, row, p);
#pragma unroll
      for (int j = 0; j < columns_each; ++j) {
        if (column + j * stride < job.n) sum[j] += left * job.b.at(b, p, column + j * stride);
      }
    }
    S* const c = static_cast<S*>(job.c) + (first + which) * (job.m * job.n) + row;
#pragma unroll
    for (int j = 0; j < columns_each; ++j) {
      if (column + j * stride < job.n) job.store(c[(column + j * stride) * job.m], sum[j]);
    }
  }
}

/// Neighbouring threads of one warp.
struct Team {
  int rank;
  int size;
  unsigned mask;

  __device__ explicit Team(int lanes)
      : rank(threadIdx.x % lanes),
        size(lanes),
        mask((~0U >> (warp_size - lanes)) << (threadIdx.x % warp_size - rank)) {}

  LAFEM_HOST_DEVICE void sync() const {
#ifdef __CUDA_ARCH__
    __syncwarp(mask);
#endif
  }
};

template <class S>
__global__ void __launch_bounds__(block_threads) invert(const BatchInversion job, int lanes, int ld) {
  const int slot = threadIdx.x / lanes;
  const Index which = Index{blockIdx.x} * (blockDim.x / lanes) + slot;
  if (which < job.count)
    invert_one<S>(job, which, reinterpret_cast<Compute<S>*>(shared_memory) + slot * ld * job.n, ld,
                  Team(lanes));
}

Index factor_bytes(const BatchProduct& job, Format format) {
  return (job.a.size + job.b.size) * bytes_of(format);
}

}  // namespace

bool fits_batch_kernel(const BatchProduct& job, Format format) {
  return factor_bytes(job, format) + 16 <= shared_limit;
}

void batch_product(const Queue& queue, const BatchProduct& job, Format format) {
  // Enough products to occupy the threads and to have some 16 KiB in flight, in whole 16-byte runs if
  // possible.
  const Index bytes_each = factor_bytes(job, format);
  const Index to_occupy = larger<Index>(block_threads / (job.m * divide_up(job.n, columns_each)), 1);
  Index group = smaller(to_occupy * larger<Index>((16 << 10) / (to_occupy * bytes_each), 1),
                        (shared_limit - 16) / bytes_each);
  if (group > 8) group -= group % 8;

  const CudaDevice::Launch launch(queue.device, "batch gemm");
  const auto blocks = static_cast<unsigned>(divide_up(job.count, group));
  with_storage_type(format, [&](auto entry) {
    multiply<decltype(entry)>
        <<<blocks, block_threads, group * bytes_each + 16, launch.stream()>>>(job, static_cast<int>(group));
  });
  launch.finish();
}

void batch_invert(const Queue& queue, const BatchInversion& job, Format format) {
  const int lanes = smaller<int>(std::bit_ceil<unsigned>(job.n), warp_size);
  // An odd length spreads a row over the banks; the largest matrices have no room for it.
  const int ld = job.n < max_batch_side ? job.n | 1 : job.n;
  const Index bytes_each = Index{ld} * job.n * bytes_of(compute_format(format));
  const Index teams = larger<Index>(smaller<Index>(block_threads / lanes, shared_limit / bytes_each), 1);

  const CudaDevice::Launch launch(queue.device, "batch invert");
  with_storage_type(format, [&](auto entry) {
    const auto kernel = invert<decltype(entry)>;
    constexpr int largest = max_batch_side * max_batch_side * sizeof(Cell);
    // Its failure, as the launch's, is what finish() reports.
    if (bytes_each > shared_limit)
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, largest);
    kernel<<<static_cast<unsigned>(divide_up(job.count, teams)), static_cast<unsigned>(teams * lanes),
             teams * bytes_each, launch.stream()>>>(job, lanes, ld);
  });
  launch.finish();
}

}  // namespace lafem::detail::cuda
