// The pattern of a sparse product, by merging rows.
#include <lafem/arch/cuda/group.cuh>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/runtime/cuda_device.hpp>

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

/// Each thread is at the head of `depth` rows of B. The least head is the next column of the result.
template <int lanes, int depth>
__global__ void __launch_bounds__(block_threads) merge_heads(const PatternPass pass) {
  const Group group(lanes);
  const auto& [a, b, lengths, columns, drafts, room] = pass;
  const Index row = group.number;
  const int length = row < a.rows ? static_cast<int>(a.length(row)) : INT_MAX;
  bool is_mine = length <= lanes * depth;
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
  const int lanes = longest <= 8 ? 4 : (longest <= 32 ? 8 : warp_size);
  const auto room = static_cast<int>(smaller<Index>(4 * lanes, a.mean_length() * b.mean_length()));
  const Array<Column> drafts(context, a.rows * room);

  const auto run = [&](Column* columns) {
    const CudaDevice::Launch launch(*device_of(context), "product_pattern");
    const PatternPass pass{a, b, lengths, columns, drafts, room};
    const auto merge = [&](auto kernel) {
      kernel<<<Group::blocks_for(a.rows, lanes), block_threads, 0, launch.stream()>>>(pass);
    };
    if (longest <= 8) merge(merge_heads<4, 2>);
    else if (longest <= 32) merge(merge_heads<8, 4>);
    else if (longest <= 96) merge(merge_heads<32, 3>);
    else merge(merge_heads<32, most_heads / 32>);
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
