// A few neighbouring threads that take a row together. The groups of a warp stay in step, so that none waits
// for another's branch.
#pragma once

#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/engine/atomics.hpp>

namespace lafem::detail::cuda {

struct Group {
  __device__ explicit Group(int size)
      : lanes(size),
        lane(static_cast<int>(threadIdx.x) & (size - 1)),
        number((Index{blockIdx.x} * block_threads + threadIdx.x) >> count_bits(size - 1)) {}

  static unsigned blocks_for(Index groups, Index size) {
    return static_cast<unsigned>(divide_up(groups * size, block_threads));
  }

  int lanes;
  int lane;
  Index number;
};

/// The least among `lanes` neighbouring threads. The whole warp calls it.
template <int lanes>
__device__ int least_of(int mine) {
#if __CUDA_ARCH__ >= 800
  constexpr int shuffled = lanes < warp_size ? lanes : 1;
  if constexpr (lanes == warp_size) mine = __reduce_min_sync(~0U, mine);
#else
  constexpr int shuffled = lanes;
#endif
#pragma unroll
  for (int distance = shuffled / 2; distance > 0; distance /= 2)
    mine = smaller(mine, __shfl_xor_sync(~0U, mine, distance));
  return mine;
}

__device__ inline int greatest_in_warp(int mine) { return -least_of<warp_size>(-mine); }

}  // namespace lafem::detail::cuda
