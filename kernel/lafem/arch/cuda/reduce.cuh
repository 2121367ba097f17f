// Reductions in a fixed order, in one launch: each thread block hands in a partial result, and the block
// that finishes last merges them all. The only atomic operation counts the blocks.
#pragma once

#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/engine/accumulators.hpp>

namespace lafem::detail::cuda {

/// Merges the accumulators of a warp's first `lanes` threads into its first.
template <int lanes, class Accumulator>
__device__ Accumulator merge_lanes(Accumulator mine) {
#pragma unroll
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    Accumulator other;
    for (int k = 0; k < Accumulator::words; ++k)
      other.word[k] = __shfl_down_sync(~0U, mine.word[k], distance);
    mine.merge(other);
  }
  return mine;
}

/// Merges a block's accumulators into its first thread's.
template <class Accumulator>
__device__ Accumulator merge_block(Accumulator mine) {
  __shared__ double of_warp[Accumulator::words * warps];
  mine = merge_lanes<warp_size>(mine);
  __syncthreads();  // an earlier call may still be reading
  if (threadIdx.x % warp_size == 0) write_words(of_warp + threadIdx.x / warp_size, warps, mine);
  __syncthreads();
  return threadIdx.x < warp_size
             ? merge_lanes<warps>(read_words<Accumulator>(of_warp + threadIdx.x % warps, warps))
             : mine;
}

/// Step one, for each accumulator. A lone block delivers the result at once.
template <class Accumulator>
__device__ void hand_in(Accumulator mine, Scratch* scratch, int first_word, Cell* result) {
  const Accumulator total = merge_block(mine);
  if (threadIdx.x != 0) return;
  if (gridDim.x == 1) *result = total.result();
  else write_words(&scratch->partials[first_word][blockIdx.x], max_chunks, total);
}

/// Step two, once: whether this block has to merge the partials.
__device__ inline bool is_last_of_many(Scratch* scratch) {
  if (gridDim.x == 1) return false;
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    // The count wraps to zero for the next launch.
    last = atomicInc(&scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(last) != 0;
}

/// Step three, in the last block, for each accumulator.
template <class Accumulator>
__device__ void finish(const Scratch* scratch, int first_word, Cell* result) {
  const volatile double* const partials = scratch->partials[first_word];  // past this processor's cache
  Accumulator mine{};
#pragma unroll 4
  for (unsigned chunk = threadIdx.x; chunk < gridDim.x; chunk += block_threads) {
    Accumulator partial;
    for (int k = 0; k < Accumulator::words; ++k) partial.word[k] = partials[k * max_chunks + chunk];
    mine.merge(partial);
  }
  const Accumulator total = merge_block(mine);
  if (threadIdx.x == 0) *result = total.result();
}

}  // namespace lafem::detail::cuda
