// The pattern of a sparse product, by merging rows.
#include <lafem/arch/cuda/group.cuh>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/runtime/cuda_device.hpp>

#include <algorithm>
#include <bit>
#include <climits>

namespace lafem::detail::cuda {
namespace {

/// One pass finds the rows' lengths, and keeps drafts of their columns. A second copies those that had room,
/// and merges the others again.
struct PatternPass {
  CsrView a;
  CsrView b;
  Index* lengths;   ///< in the second pass, offsets
  Column* columns;  ///< null in the first
  Column* drafts;
  int room;  ///< in the draft of each row
};

/// Each of a row's threads is at the head of `depth` rows of B. The least head is the next column of the
/// result. The whole warp calls it.
template <int lanes, int depth>
__device__ __forceinline__ void merge_heads(const PatternPass& pass, Index row, bool is_mine) {
  const Group group(lanes);
  const auto& [a, b, lengths, columns, drafts, room] = pass;
  const int length = is_mine ? static_cast<int>(a.length(row)) : 0;
  Column* found = drafts + row * room;
  Index wanted = room;
  if (is_mine && columns != nullptr) {
    wanted = lengths[row + 1] - lengths[row];
    is_mine = wanted > room;
#pragma unroll 1
    for (int i = group.lane; !is_mine && i < wanted; i += lanes) columns[lengths[row] + i] = found[i];
    found = columns + lengths[row];
  }
  if (!__any_sync(~0U, is_mine)) return;

  const Column* end[depth];
  int place[depth];  // counted from the end
  Column head[depth];
  const Column* const sources = a.indices + (is_mine ? a.offsets[row] : 0);
#pragma unroll
  for (int i = 0; i < depth; ++i) {
    const int k = i * lanes + group.lane;
    const Column source = is_mine && k < length ? sources[k] : -1;
    const Index stop = b.offsets[source + 1];
    end[i] = b.indices + stop;
    asm("" : "+l"(end[i]));  // or the compiler adds it up again for each load
    place[i] = static_cast<int>(b.offsets[larger(source, 0)] - stop);
    head[i] = place[i] < 0 ? __ldg(end[i] + place[i]) : INT_MAX;
  }
  const int written = group.lane == 0 ? static_cast<int>(wanted) : 0;
  int count = 0;
  for (Column last = -1;;) {
    Column least = INT_MAX;
#pragma unroll
    for (const Column column : head) least = smaller(least, column);
    least = least_of<lanes>(least);
    if (__all_sync(~0U, least == INT_MAX)) break;
    const bool is_new = least != last && least != INT_MAX;
    if (is_new && count < written) found[count] = least;
    count += is_new ? 1 : 0;
    last = least;
#pragma unroll
    for (int i = 0; i < depth; ++i) {  // with no branch
      const bool moves = head[i] == least;
      place[i] += moves ? 1 : 0;
      head[i] = moves ? INT_MAX : head[i];
      if (moves & (place[i] < 0)) head[i] = __ldg(end[i] + place[i]);
    }
  }
  if (is_mine && columns == nullptr && group.lane == 0) lengths[row] = count;
}

/// A warp looks at `span` rows of A, and merges those that have from `least` to lanes * depth entries.
template <int lanes, int depth>
__global__ void __launch_bounds__(block_threads) merge_rows(const PatternPass pass, int least, int span) {
  const Group warp(warp_size);
  const Index first = warp.number * span;
  const Index length =
      warp.lane < span && first + warp.lane < pass.a.rows ? pass.a.length(first + warp.lane) : -1;
  const unsigned chosen = __ballot_sync(~0U, length >= least && length <= lanes * depth);
#pragma unroll 1
  for (int done = 0; done < __popc(chosen); done += warp_size / lanes) {
    const int mine = done + warp.lane / lanes;
    const bool has_row = mine < __popc(chosen);
    merge_heads<lanes, depth>(pass, first + (has_row ? __fns(chosen, 0, mine + 1) : 0), has_row);
  }
}

/// Launches a kernel for each band of row lengths, so that a few long rows do not make all rows take as many
/// threads as they need.
struct Bands {
  const PatternPass& pass;
  cudaStream_t stream;
  Index longest;
  int least = 0;

  template <int lanes, int depth>
  void merge_next() {
    if (least > longest) return;
    constexpr Index enough_warps = 1 << 15;
    const auto span = static_cast<int>(std::bit_floor<std::size_t>(
        std::clamp<Index>(pass.a.rows / enough_warps, warp_size / lanes, warp_size)));
    merge_rows<lanes, depth>
        <<<Group::blocks_for(divide_up(pass.a.rows, span), warp_size), block_threads, 0, stream>>>(
            pass, least, span);
    least = lanes * depth + 1;
  }
};

constexpr int most_heads = 256;

/// Longer rows of A take a thread block each, which marks columns in a bitmap of its own and then clears it.
__global__ void __launch_bounds__(block_threads)
    mark_columns(const PatternPass pass, unsigned* bitmaps, Index words) {
  __shared__ int before[block_threads];
  const auto& [a, b, lengths, columns, drafts, room] = pass;
  unsigned* const bitmap = bitmaps + blockIdx.x * words;
  for (Index row = blockIdx.x; row < a.rows; row += gridDim.x) {
    if (a.length(row) <= most_heads) continue;
    for (Index k = a.offsets[row] + threadIdx.x / 8; k < a.offsets[row + 1]; k += block_threads / 8) {
      for (Index m = b.offsets[a.indices[k]] + threadIdx.x % 8; m < b.offsets[a.indices[k] + 1]; m += 8)
        atomicOr(bitmap + b.indices[m] / 32, 1U << b.indices[m] % 32);
    }
    __syncthreads();
    const Index first = threadIdx.x * (words / block_threads);
    const Index end = first + words / block_threads;
    int count = 0;
    for (Index word = first; word < end; ++word)
      count += __popc(static_cast<const volatile unsigned*>(bitmap)[word]);
    before[threadIdx.x] = count;
    __syncthreads();
    Index place = 0;
    for (unsigned other = 0; other < threadIdx.x; ++other) place += before[other];
    if (columns == nullptr && threadIdx.x == block_threads - 1) lengths[row] = place + count;
    for (Index word = first; count > 0 && word < end; ++word) {
      for (unsigned bits = atomicExch(bitmap + word, 0); columns != nullptr && bits != 0; bits &= bits - 1)
        columns[lengths[row] + place++] = static_cast<Column>(32 * word) + __ffs(static_cast<int>(bits)) - 1;
    }
    __syncthreads();
  }
}

}  // namespace

CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b) {
  const Index longest = arch::longest_row(context, a);
  const Index words = round_up(divide_up(b.columns + 1, 32), block_threads);
  const Index markers =
      longest > most_heads ? smaller(a.rows, larger<Index>(smaller<Index>((Index{1} << 26) / words, 1024), 1))
                           : 0;
  const auto bitmaps = Array<unsigned>::filled(context, markers * words);
  const Array<Index> lengths(context, a.rows + 1);
  const Index usual = a.mean_length();
  const auto room =
      static_cast<int>(smaller<Index>(usual <= 8 ? 16 : (usual <= 32 ? 32 : 128), usual * b.mean_length()));
  const Array<Column> drafts(context, a.rows * room);

  const auto run = [&](Column* columns) {
    const CudaDevice::Launch launch(*device_of(context), "product_pattern");
    const PatternPass pass{a, b, lengths, columns, drafts, room};
    Bands bands{pass, launch.stream(), longest};
    bands.merge_next<4, 2>();
    bands.merge_next<4, 4>();
    bands.merge_next<8, 4>();
    bands.merge_next<32, 3>();
    bands.merge_next<32, most_heads / 32>();
    if (markers > 0)
      mark_columns<<<static_cast<unsigned>(markers), block_threads, 0, launch.stream()>>>(pass, bitmaps,
                                                                                          words);
    launch.finish();
  };
  if (a.rows > 0) run(nullptr);
  CsrStorage c = CsrStorage::with_lengths(context, b.columns, lengths);
  if (c.nonzeros > 0) run(c.columns_to_fill());
  return c;
}

}  // namespace lafem::detail::cuda
