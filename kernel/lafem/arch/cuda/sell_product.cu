// A warp takes a slice, and each thread a row.
#include <lafem/arch/cuda/row_loop.cuh>

namespace lafem::detail::cuda {
namespace {

static_assert(slice_rows == warp_size);

/// The first 4 KiB, a line for each thread.
__device__ void prefetch_lines(const void* first, unsigned bytes) {
  const unsigned offset = threadIdx.x % warp_size * 128;
  if (offset < bytes) prefetch(static_cast<const char*>(first) + offset);
}

/// A value that is read once, and so should not push x out of the first-level cache.
template <class V>
__device__ V read_once(const V* place) {
  using Bits = Select<sizeof(V) == 2, unsigned short,
                      Select<sizeof(V) == 4, unsigned, Select<sizeof(V) == 8, uint2, uint4>>>;
  return bit_cast<V>(__ldcs(reinterpret_cast<const Bits*>(place)));
}

__device__ SliceColumn* staged_columns() {
  __shared__ SliceColumn columns[block_threads];
  return columns;
}

template <class V, class T, int count>
struct SellRows {
  static constexpr int vectors = count;
  static constexpr int blocks_wanted =
      sizeof(T) * count <= 4 ? 5 : (count == 1 ? 4 : (sizeof(T) == 4 ? 3 : 2));

  /// The slice columns in flight, and those whose bases and masks wait in shared memory.
  static constexpr int depth = sizeof(T) * count <= 8 || sizeof(T) == 4 ? 9 : (sizeof(T) == 8 ? 7 : 4);
  static constexpr int staged = warp_size / depth * depth;

  /// A slice's loads depend on its description, so that of a later slice is sent for.
  static constexpr unsigned slices_ahead = 4096;

  SellView a;

  LAFEM_HOST_DEVICE int tile() const { return block_threads; }

  __device__ void sum(unsigned first, unsigned end, Finisher<T>& finish) const {
    const unsigned row = first + threadIdx.x;
    if (row / slice_rows * slice_rows >= end) return;
    const Slice slice = a.slices[row / slice_rows];
#pragma unroll
    for (int j = 0; j < count; ++j) {
      if (row < end) finish.prepare(row, j);
    }
    if (sizeof(V) == 2 && a.diagonal != nullptr && row < end) prefetch(a.diagonal + row);
    if (threadIdx.x % slice_rows == 0 && row + slices_ahead * slice_rows < a.rows)
      prefetch(a.slices + row / slice_rows + slices_ahead);
    const T* x[count];
#pragma unroll
    for (int j = 0; j < count; ++j) x[j] = a.source(finish.x(j));

    T sums[count]{};
    if (slice.kind == SliceKind::diagonal) sum_slice<void>(sums, slice, x);
    else if (slice.kind == SliceKind::near) sum_slice<unsigned short>(sums, slice, x);
    else sum_slice<Column>(sums, slice, x);
    if (row >= end) return;
    const bool is_long = (slice.long_rows >> threadIdx.x % warp_size & 1U) != 0;
#pragma unroll
    for (int j = 0; j < count; ++j) finish(row, a.complete<V>(row, sums[j], is_long, finish.x(j)), j);
  }

  /// With an Offset of void, a diagonal slice.
  template <class Offset>
  __device__ __forceinline__ void sum_slice(T (&sums)[count], const Slice& slice,
                                            const T* (&x)[count]) const {
    constexpr bool is_diagonal = is_same<Offset, void>;
    const unsigned lane = threadIdx.x % warp_size;
    const V* values = static_cast<const V*>(a.values) + slice.first_value;
    const auto* const offsets = reinterpret_cast<const Offset*>(a.offsets + slice.first_offset);
    prefetch_lines(values, slice.width * slice_rows * sizeof(V));
    if constexpr (is_diagonal) values += lane;
    else prefetch_lines(offsets, slice.width * slice_rows * sizeof(Offset));
    SliceColumn* const columns = staged_columns() + threadIdx.x - lane;

    unsigned before = 0;
#pragma unroll 1
    for (int k = 0, next = staged; k < slice.width; k += depth, next += depth) {
      if (next == staged) {  // past the last slice column, empty masks
        __syncwarp();
        columns[lane] =
            k + lane < slice.width ? a.slice_columns[slice.first_column + k + lane] : SliceColumn{};
        __syncwarp();
        next = 0;
      }
      V value[depth];
      T entry[depth][count];
#pragma unroll
      for (int i = 0; i < depth; ++i) {
        const auto [base, mask] = columns[next + i];
        const bool has = (mask & 1U << lane) != 0;
        Column column = base + static_cast<int>(lane);
        if constexpr (is_diagonal) {
          value[i] = has ? read_once(values + i * slice_rows) : V{};
        } else {
          const unsigned place = before + __popc(mask & ((1U << lane) - 1));
          before += __popc(mask);
          value[i] = has ? read_once(values + place) : V{};
          column = base + (has ? read_once(offsets + place) : 0);
        }
#pragma unroll
        for (int j = 0; j < count; ++j) entry[i][j] = has ? x[j][column] : T{};
      }
      if constexpr (is_diagonal) values += depth * slice_rows;
#pragma unroll
      for (int i = 0; i < depth * count; ++i)
        sums[i % count] += times(value[i / count], entry[i / count][i % count]);
    }
  }
};

template <class T>
__global__ void __launch_bounds__(block_threads) scale_columns(const SellView a, const T* x) {
  const Index i = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (i < a.columns) static_cast<T*>(a.scaled_x)[i] = a.column_scales[i] * x[i];
}

/// A thread block for each segment.
template <class V, class T>
__global__ void __launch_bounds__(block_threads) sum_segments(const SellView a, const T* x) {
  const LongRows& rows = a.long_rows;
  const Index begin = rows.offsets[blockIdx.x];
  Sum<Wide<T>> mine{};
  mine.add(widen(sum_entries<block_threads, 4>(static_cast<const V*>(a.values) + rows.first_value + begin,
                                               rows.indices + begin, a.source(x),
                                               static_cast<int>(rows.offsets[blockIdx.x + 1] - begin))));
  const Cell total = merge_block(mine).result();
  if (threadIdx.x == 0) static_cast<T*>(a.segment_sums)[blockIdx.x] = cast<T>(total);
}

template <class V, class T>
void multiply_in(const Queue& queue, const SellView& a, const Product& product) {
  const CudaDevice::Launch launch(queue.device, "apply");
  const auto* const x = static_cast<const T*>(product.x.data);
  if constexpr (sizeof(V) == 2) {
    if (a.column_scales != nullptr)
      scale_columns<<<static_cast<unsigned>(divide_up(a.columns, block_threads)), block_threads, 0,
                      launch.stream()>>>(a, x);
  }
  if (a.long_rows.segments > 0)
    sum_segments<V><<<static_cast<unsigned>(a.long_rows.segments), block_threads, 0, launch.stream()>>>(a, x);
  if (product.count == 1) multiply_rows<T>(queue, SellRows<V, T, 1>{a}, a.rows, product);
  else multiply_rows<T>(queue, SellRows<V, T, 4>{a}, a.rows, product);
}

}  // namespace

void multiply(const Queue& queue, const SellView& a, const Product& product) {
  with_product_types(SellTypes{}, a.format, product.y.format, [&](auto value, auto entry) {
    multiply_in<decltype(value), decltype(entry)>(queue, a, product);
  });
}

}  // namespace lafem::detail::cuda
