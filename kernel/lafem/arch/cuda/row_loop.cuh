// The device loop of all sparse products. A format supplies
//
//   vectors      how many it takes at once
//   tile()       the rows that a thread block takes in one step
//   sum(first row, end row, finish), which calls finish(row, sum, vector) from one thread for each
#pragma once

#include <lafem/arch/cuda/reduce.cuh>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {

template <class T>
__device__ T shuffle(T value, int lane) {
  if constexpr (is_complex<T>) return {shuffle(value.re, lane), shuffle(value.im, lane)};
  else return __shfl_sync(~0U, value, lane);
}

/// What happens to the rows' sums.
template <class T>
class Finisher {
 public:
  __device__ Finisher(const Product& product, int first_vector) : p_(product), first_(first_vector) {}

  __device__ const T* x(int j = 0) const {
    return static_cast<const T*>(p_.x.data) + smaller(first_ + j, p_.count - 1) * p_.x_stride;
  }

  __device__ void operator()(Index row, T sum, int j = 0) {
    if (first_ + j >= p_.count) return;
    const Index place = (first_ + j) * p_.y_stride + (p_.row_map != nullptr ? p_.row_map[row] : row);
    T& y = static_cast<T*>(p_.y.data)[place];
    const T beta = p_.beta.value<T>();
    const bool smooths = p_.weights != nullptr;
    const bool has_left = p_.dot != nullptr && p_.dot_with != p_.y.data;

    // All loads first, so that they are in flight together.
    const T z = beta == T{} ? T{} : static_cast<const T*>(p_.z)[place];
    const T weight = smooths ? static_cast<const T*>(p_.weights)[row] : T{};
    const T own = smooths ? x(j)[row] : T{};
    const T old = p_.keep_y != 0 ? y : T{};
    const T left = has_left ? static_cast<const T*>(p_.dot_with)[row] : T{};

    T result = p_.alpha.value<T>() * sum + beta * z;
    if (smooths) result = weight * result + Real<T>(p_.keep_x) * own + Real<T>(p_.keep_y) * old;
    y = result;
    if (p_.dot != nullptr) dot.add(conj(widen(has_left ? left : result)) * widen(result));
  }

  Sum<Wide<T>> dot{};

 private:
  const Product& p_;
  int first_;
};

/// Neighbouring thread blocks take the same rows for different vectors, and so share the matrix in the cache.
template <class T, class Rows>
__global__ void __launch_bounds__(block_threads, Rows::blocks_wanted)
    multiply_tiles(const __grid_constant__ Rows rows, const __grid_constant__ Product product,
                   const Plan plan, const unsigned groups) {
  if (plan.halt != nullptr && *plan.halt != 0) return;
  const unsigned chunk = groups == 1 ? blockIdx.x : blockIdx.x / groups;
  Finisher<T> finisher(product, static_cast<int>(blockIdx.x - chunk * groups) * Rows::vectors);
  const Index end = smaller(plan.size, (chunk + 1) * plan.chunk);
#pragma unroll 1
  for (Index first = chunk * plan.chunk; first < end; first += rows.tile()) rows.sum(first, end, finisher);

  if (product.dot == nullptr) return;
  hand_in(finisher.dot, plan.scratch, 0, product.dot);
  if (is_last_of_many(plan.scratch)) finish<Sum<Wide<T>>>(plan.scratch, 0, product.dot);
}

template <class T, class Rows>
void multiply_rows(const Queue& queue, const Rows& rows, Index count, const Product& product) {
  const CudaDevice::Launch launch(queue.device, "apply");
  const Plan plan{count, Plan::chunk_for(count, rows.tile(), product.dot != nullptr), queue.halt,
                  static_cast<Scratch*>(launch.scratch()), false};
  const auto groups = static_cast<unsigned>(divide_up(product.count, Rows::vectors));
  multiply_tiles<T>
      <<<plan.blocks() * groups, block_threads, 0, launch.stream()>>>(rows, product, plan, groups);
  launch.finish();
}

/// The products of `length` entries, of which this thread takes every `lanes`-th, with `depth` in flight.
template <int lanes, int depth, class V, class T>
__device__ T sum_entries(const V* __restrict__ values, const Column* __restrict__ indices,
                         const T* __restrict__ x, int length) {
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
  return sum;
}

}  // namespace lafem::detail::cuda
