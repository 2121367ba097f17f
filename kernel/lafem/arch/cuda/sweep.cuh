// The one device loop, which runs every functor.
#pragma once

#include <lafem/arch/cuda/cursors.cuh>

namespace lafem::detail::cuda {

/// One tile, or one pack of a ragged one. All loads are issued before the first is used.
template <class Functor, class Tile, class Run, bool whole, class... Cursors>
__device__ __forceinline__ void step(Index tile_start, Index end, Index rows, Cursors&... cursor) {
  constexpr int packs = whole ? Tile::packs : 1;
  const auto first = [&](int pack) {
    return tile_start + (pack * block_threads + threadIdx.x) * Tile::width;
  };
#pragma unroll
  for (int pack = 0; pack < packs; ++pack)
    (cursor.template load<whole>(pack, Run(first(pack), end, rows)), ...);
#pragma unroll
  for (int pack = 0; pack < packs; ++pack) {
#pragma unroll
    for (int entry = 0; entry < Tile::width; ++entry) {
      const Index index = first(pack) + entry;
      if (!whole && index >= end) continue;
      [&](auto... value) {
        Functor{}(value...);
        (cursor.put(pack, entry, value), ...);
      }(cursor.get(pack, entry, index)...);
    }
    (cursor.template store<whole>(pack, Run(first(pack), end, rows)), ...);
  }
}

template <class Functor, class Signature, class Run, class... Cursors>
__device__ __forceinline__ void sweep_with(const Plan& plan, Cursors&&... cursor) {
  using Shape = Tile<Signature>;
  Index start = blockIdx.x * plan.chunk;
  const Index end = smaller(plan.size, start + plan.chunk);
#pragma unroll 1
  for (; plan.aligned && start + Shape::size <= end; start += Shape::size) {
    step<Functor, Shape, Run, true>(start, end, plan.rows, cursor...);
  }
#pragma unroll 1
  for (; start < end; start += Shape::size / Shape::packs)
    step<Functor, Shape, Run, false>(start, end, plan.rows, cursor...);

  if constexpr (Signature::words > 0) {
    (cursor.hand_in(plan.scratch, blockIdx.x * plan.chunk), ...);
    if (is_last_of_many(plan.scratch)) (cursor.finish(plan.scratch), ...);
  }
}

template <int count>
struct Arguments {
  Argument at[count];
};

template <class Functor, class Signature, class Run, class... Operands>
__device__ __forceinline__ void sweep_over(const Argument* arguments, const Plan& plan,
                                           List<Operands...> /*operands*/) {
  sweep_with<Functor, Signature, Run>(plan, Cursor<Tile<Signature>, Operands>(arguments)...);
}

template <class Functor, class Signature, class Run>
__device__ __forceinline__ void sweep_body(const Argument* arguments, const Plan& plan) {
  static_assert(Signature::words <= max_words, "too many results for one functor");
  if (plan.halt != nullptr && *plan.halt != 0) return;
  sweep_over<Functor, Signature, Run>(arguments, plan, typename Signature::Operands{});
}

template <class Functor, class Signature, class Run>
__global__ void __launch_bounds__(block_threads)
    sweep(const Arguments<Signature::arguments> arguments, const Plan plan) {
  sweep_body<Functor, Signature, Run>(arguments.at, plan);
}

}  // namespace lafem::detail::cuda
