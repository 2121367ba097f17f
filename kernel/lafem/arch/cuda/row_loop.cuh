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

/// Starts a cache line on its way to the second-level cache.
__device__ inline void prefetch(const void* place) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
}

/// A Product with its types, and with as much as possible settled on the host: short rows feel every
/// instruction.
template <class T>
struct TypedProduct {
  explicit TypedProduct(const Product& p)
      : x(static_cast<const T*>(p.x.data)),
        y(static_cast<T*>(p.y.data)),
        z(p.may_read_z() ? static_cast<const T*>(p.z) : nullptr),
        weights(static_cast<const T*>(p.weights)),
        left(p.dot != nullptr && p.dot_with != p.y.data ? static_cast<const T*>(p.dot_with) : nullptr),
        alpha(cast<T>(p.alpha.constant)),
        beta(cast<T>(p.beta.constant)),
        keep_x(Real<T>(p.keep_x)),
        keep_y(Real<T>(p.keep_y)),
        has_cells(!p.alpha.is_constant() || !p.beta.is_constant()),
        untyped(p) {}

  const T* x;
  T* y;
  const T* z;
  const T* weights;
  const T* left;  ///< of the dot, unless that is y
  T alpha;
  T beta;
  Real<T> keep_x;
  Real<T> keep_y;
  bool has_cells;
  Product untyped;
  int group_bits = 0;  ///< the bits of a thread block's number that say which vectors it takes
};

/// What happens to the rows' sums.
template <class T>
class Finisher {
 public:
  __device__ Finisher(const TypedProduct<T>& product, int first_vector) : p_(product), first_(first_vector) {}

  __device__ bool has_work() const { return first_ < p_.untyped.count; }
  __device__ const T* x(int j = 0) const {
    return p_.x + smaller(first_ + j, p_.untyped.count - 1) * p_.untyped.x_stride;
  }

  /// Sends for what finishing a row will read.
  __device__ void prepare(unsigned row, int j) const {
    if (j > 0 && first_ + j >= p_.untyped.count) return;
    if (p_.z != nullptr) prefetch(p_.z + (first_ + j) * p_.untyped.y_stride + row);
    if (p_.keep_y != 0) prefetch(p_.y + (first_ + j) * p_.untyped.y_stride + row);
    if (j == 0 && p_.weights != nullptr) prefetch(p_.weights + row);
  }

  __device__ void operator()(unsigned row, T sum, int j = 0) {
    const Product& p = p_.untyped;
    if (j > 0 && first_ + j >= p.count) return;
    const Index place = (first_ + j) * p.y_stride + (p.row_map != nullptr ? p.row_map[row] : row);
    T alpha = p_.alpha;
    T beta = p_.beta;
    if (p_.has_cells) {
      alpha = p.alpha.value<T>();
      beta = p.beta.value<T>();
    }
    T result = alpha * sum;
    if (p_.z != nullptr && !(beta == T{})) result += beta * p_.z[place];
    if (p_.weights != nullptr) {
      result = p_.weights[row] * result + p_.keep_x * x(j)[row];
      if (p_.keep_y != 0) result += p_.keep_y * p_.y[place];
    }
    if (p.dot != nullptr) dot.add(conj(widen(p_.left != nullptr ? p_.left[row] : result)) * widen(result));
    p_.y[place] = result;
  }

  Sum<Wide<T>> dot{};

 private:
  const TypedProduct<T>& p_;
  int first_;
};

/// Neighbouring thread blocks take the same rows for different vectors, and so share the matrix in the cache.
template <class T, class Rows>
__global__ void __launch_bounds__(block_threads, Rows::blocks_wanted)
    multiply_tiles(const __grid_constant__ Rows rows, const __grid_constant__ TypedProduct<T> product,
                   const Plan plan) {
  if (plan.halt != nullptr && *plan.halt != 0) return;
  const unsigned chunk = blockIdx.x >> product.group_bits;
  Finisher<T> finisher(product, static_cast<int>(blockIdx.x - (chunk << product.group_bits)) * Rows::vectors);
  if (!finisher.has_work()) return;
  const unsigned start = chunk * static_cast<unsigned>(plan.chunk);
  const unsigned end = smaller(static_cast<unsigned>(plan.size), start + static_cast<unsigned>(plan.chunk));
#pragma unroll 1
  for (unsigned first = start; first < end; first += rows.tile()) rows.sum(first, end, finisher);

  Cell* const dot = product.untyped.dot;
  if (dot == nullptr) return;
  hand_in(finisher.dot, plan.scratch, 0, dot);
  if (is_last_of_many(plan.scratch)) finish<Sum<Wide<T>>>(plan.scratch, 0, dot);
}

template <class T, class Rows>
void multiply_rows(const Queue& queue, const Rows& rows, Index count, const Product& product) {
  const CudaDevice::Launch launch(queue.device, "apply");
  // Several steps to a thread block spread the cost of its start, if there are still enough blocks.
  const Index steps = count > Index{rows.tile()} << 13 ? 2 : 1;
  const Plan plan{count, Plan::chunk_for(count, rows.tile() * steps, product.dot != nullptr), queue.halt,
                  static_cast<Scratch*>(launch.scratch()), false};
  TypedProduct<T> typed(product);
  while (Rows::vectors << typed.group_bits < product.count) ++typed.group_bits;
  multiply_tiles<T>
      <<<plan.blocks() << typed.group_bits, block_threads, 0, launch.stream()>>>(rows, typed, plan);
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
