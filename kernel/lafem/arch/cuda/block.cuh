// In the block operations a warp takes a run of rows and a few of the outputs. The warps that take the other
// outputs of those rows are its neighbours, so what they share is read from memory once, and then from the
// caches.
#pragma once

#include <lafem/arch/block/block.hpp>
#include <lafem/arch/cuda/cursors.cuh>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {

inline constexpr int reach = 4;  // the vectors of a block that a warp has in registers at once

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

__device__ inline Index warp_number() { return Index{blockIdx.x} * warps + threadIdx.x / warp_size; }

/// Calls step(whole as a type, this thread's entries) for one run of rows.
template <class Shape, class Step>
__device__ __forceinline__ void on_run(Index run, Index size, bool aligned, const Step& step) {
  const VectorRun mine(run * Shape::rows + threadIdx.x % warp_size * Shape::width, size, 0);
  if (aligned && (run + 1) * Shape::rows <= size) step(std::true_type{}, mine);
  else step(std::false_type{}, mine);
}

/// Starts one run of `reach` vectors on its way to the second-level cache, a line for each thread. Loads
/// alone keep too little in flight, since neighbouring warps wait for the same entries.
template <class Shape, class S>
__device__ __forceinline__ void prefetch_group(const Columns& columns, int first, Index run, Index size) {
  constexpr int line = 128 / sizeof(S);
  const int j = first + threadIdx.x % reach;
  const int offset = threadIdx.x % warp_size / reach * line;
  if (j >= columns.count || offset >= Shape::rows || run * Shape::rows + offset >= size) return;
  const S* const entry = static_cast<const S*>(columns[j]->at.data) + run * Shape::rows + offset;
  asm volatile("prefetch.global.L2 [%0];" : : "l"(entry));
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

inline Columns columns_of(const BlockView& block) { return {block.table, static_cast<int>(block.count())}; }

inline bool are_aligned(std::initializer_list<std::span<const VectorView>> blocks) {
  std::uintptr_t addresses = 0;
  for (const auto& vectors : blocks) {
    for (const VectorView& vector : vectors) addresses |= reinterpret_cast<std::uintptr_t>(vector.data);
  }
  return addresses % 16 == 0;
}

inline unsigned blocks_for(Index warp_count) { return static_cast<unsigned>(divide_up(warp_count, warps)); }

/// Calls visit(X{}, Y{}) for the pair that has these formats.
template <class Visit, class... X, class... Y>
void with_pair(Format x, Format y, List<List<X, Y>...> /*pairs*/, const Visit& visit) {
  ((x == tag_of<X>() && y == tag_of<Y>() ? visit(X{}, Y{}) : void()), ...);
}

}  // namespace lafem::detail::cuda
