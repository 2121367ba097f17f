// A few neighbouring threads share each row; how many follows from the mean row length.
#include <lafem/arch/csr_product.hpp>
#include <lafem/arch/cuda/reduce.cuh>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {
namespace {

/// A row that would take its threads more steps than this is left to the whole warp.
constexpr int long_row_steps = 16;

template <class T>
__device__ T shuffle_xor(T value, int mask) {
  if constexpr (is_complex<T>) return {shuffle_xor(value.re, mask), shuffle_xor(value.im, mask)};
  else return __shfl_xor_sync(~0U, value, mask);
}

/// Sums `length` products from entry `begin` on, over groups of `lanes` threads; each gets its group's sum.
/// A thread has `depth` entries in flight.
template <int lanes, int depth, class V, class T>
__device__ T row_sum(const CsrProduct& product, Index begin, int length) {
  const V* __restrict__ values = static_cast<const V*>(product.a.values) + begin;
  const Column* __restrict__ indices = product.a.indices + begin;
  const T* __restrict__ x = static_cast<const T*>(product.x);
  T sum{};
#pragma unroll 1
  for (unsigned k = threadIdx.x % lanes; k < length; k += lanes * depth) {
    Column column[depth];
    V value[depth];
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      const bool inside = k + i * lanes < length;
      column[i] = inside ? indices[k + i * lanes] : -1;
      value[i] = inside ? values[k + i * lanes] : V{};
    }
    T entry[depth];
#pragma unroll
    for (int i = 0; i < depth; ++i) entry[i] = column[i] >= 0 ? x[column[i]] : T{};
#pragma unroll
    for (int i = 0; i < depth; ++i) sum += times(value[i], entry[i]);
  }
#pragma unroll
  for (int mask = lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  return sum;
}

template <int lanes, int depth, class V, class T>
__global__ void __launch_bounds__(block_threads) multiply(const CsrProduct product, const Plan plan) {
  if (plan.halt != nullptr && *plan.halt != 0) return;
  RowFinisher<T> finish_row(product);
  const bool leads = threadIdx.x % lanes == 0;
  const Index first_row = blockIdx.x * plan.chunk;
  const Index end_row = smaller(plan.size, first_row + plan.chunk);

#pragma unroll 1
  for (Index tile = first_row; tile < end_row; tile += block_threads / lanes) {
    const Index row = tile + threadIdx.x / lanes;
    const Index begin = row < end_row ? product.a.offsets[row] : 0;
    const auto length = static_cast<int>(row < end_row ? product.a.offsets[row + 1] - begin : 0);
    const bool is_long = lanes < warp_size && length > long_row_steps * lanes * depth;
    T sum = row_sum<lanes, depth, V, T>(product, begin, is_long ? 0 : length);

    if constexpr (lanes < warp_size) {
      for (unsigned waiting = __ballot_sync(~0U, leads && is_long); waiting != 0; waiting &= waiting - 1) {
        const int leader = __ffs(static_cast<int>(waiting)) - 1;
        const T long_sum = row_sum<warp_size, depth, V, T>(product, __shfl_sync(~0U, begin, leader),
                                                           __shfl_sync(~0U, length, leader));
        if (threadIdx.x % warp_size == leader) sum = long_sum;
      }
    }
    if (leads && row < end_row) finish_row(row, sum);
  }

  if (product.dot == nullptr) return;
  hand_in(finish_row.dot, plan.scratch, 0, product.dot);
  if (is_last_of_many(plan.scratch)) finish<Sum<Wide<T>>>(plan.scratch, 0, product.dot);
}

template <int lanes, int depth, class V, class T>
void launch_with(const Queue& queue, const CsrProduct& product) {
  const CudaDevice::Launch launch(queue.device, "apply");
  const Index rows = product.a.rows;
  const Plan plan{rows, Plan::chunk_for(rows, block_threads / lanes, product.dot != nullptr), queue.halt,
                  static_cast<Scratch*>(launch.scratch()), false};
  multiply<lanes, depth, V, T><<<plan.blocks(), block_threads, 0, launch.stream()>>>(product, plan);
  launch.finish();
}

}  // namespace

void csr_product(const Queue& queue, const CsrProduct& product, Format vectors) {
  const Index mean_length = divide_up(product.a.nonzeros, larger<Index>(product.a.rows, 1));
  with_product_types(product.a.format, vectors, [&](auto value, auto entry) {
    using V = decltype(value);
    using T = decltype(entry);
    if (mean_length <= 8) launch_with<1, 8, V, T>(queue, product);
    else if (mean_length <= 48) launch_with<4, 4, V, T>(queue, product);
    else if (mean_length <= 192) launch_with<8, 4, V, T>(queue, product);
    else launch_with<32, 4, V, T>(queue, product);
  });
}

}  // namespace lafem::detail::cuda
