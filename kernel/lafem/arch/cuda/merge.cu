// A group of neighbouring threads takes each row.
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/runtime/cuda_device.hpp>

#include <bit>
#include <climits>

namespace lafem::detail::cuda {
namespace {

struct Group {
  __device__ explicit Group(int size)
      : lanes(size),
        lane(static_cast<int>(threadIdx.x) & (size - 1)),
        mask(~0U >> (warp_size - size) << (threadIdx.x % warp_size - lane)),
        number((Index{blockIdx.x} * block_threads + threadIdx.x) >> count_bits(size - 1)) {}

  int lanes;
  int lane;
  unsigned mask;
  Index number;
};

unsigned blocks_for(Index groups, Index lanes) {
  return static_cast<unsigned>(divide_up(groups * lanes, block_threads));
}

/// The rows' lengths are found in one pass, and their columns in a second.
struct PatternPass {
  CsrView a;
  CsrView b;
  Index* lengths;   ///< in the second pass, offsets
  Column* columns;  ///< null in the first
};

/// Each thread is at the head of `depth` rows of B. The least head is the next column of the result.
template <int lanes, int depth>
__global__ void __launch_bounds__(block_threads) merge_heads(const PatternPass pass) {
  const Group group(lanes);
  const auto& [a, b, lengths, columns] = pass;
  const Index row = group.number;
  if (row >= a.rows || a.length(row) > lanes * depth) return;
  const Column* next[depth];
  int left[depth];
  Column head[depth];
#pragma unroll
  for (int i = 0; i < depth; ++i) {
    const Index k = a.offsets[row] + i * lanes + group.lane;
    const bool inside = k < a.offsets[row + 1];
    next[i] = b.indices + (inside ? b.offsets[a.indices[k]] : 0);
    left[i] = inside ? static_cast<int>(b.length(a.indices[k])) : 0;
    head[i] = left[i] > 0 ? *next[i] : INT_MAX;
  }
  Column* const found = columns != nullptr ? columns + lengths[row] : nullptr;
  for (int count = 0;; ++count) {
    Column least = INT_MAX;
#pragma unroll
    for (const Column column : head) least = smaller(least, column);
#pragma unroll
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      least = smaller(least, __shfl_xor_sync(group.mask, least, distance));
    if (least == INT_MAX) {
      if (found == nullptr && group.lane == 0) lengths[row] = count;
      return;
    }
    if (found != nullptr && group.lane == 0) found[count] = least;
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      while (head[i] == least) head[i] = --left[i] > 0 ? *++next[i] : INT_MAX;
    }
  }
}

constexpr int most_heads = 256;

/// Longer rows of A take a thread block each, which marks columns in a bitmap of its own and then clears it.
__global__ void __launch_bounds__(block_threads)
    mark_columns(const PatternPass pass, unsigned* bitmaps, Index words) {
  __shared__ int before[block_threads];
  const auto& [a, b, lengths, columns] = pass;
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

constexpr int shared_per_thread = 8;

/// The group takes one source at a time, whose columns differ. A row that fits is summed in shared memory.
template <class V, class Terms>
__global__ void __launch_bounds__(block_threads)
    add_sources(const CsrView c, const Terms terms, FirstIndex* outside, int lanes) {
  __shared__ Column shared_columns[block_threads * shared_per_thread];
  __shared__ V shared_values[block_threads * shared_per_thread];
  const Group group(lanes);
  if (group.number >= terms.rows()) return;
  const Index row = terms.row(group.number);
  const int width = terms.width();
  const auto length = static_cast<int>(c.length(row));
  const Column* columns = c.indices + c.offsets[row];
  V* const stored = c.values != nullptr ? &c.value<V>(c.offsets[row] * width) : nullptr;
  V* values = stored;
  if (Index{length} * width <= lanes * shared_per_thread) {
    const unsigned own = (threadIdx.x - group.lane) * shared_per_thread;
    for (int i = group.lane; i < length; i += lanes) shared_columns[own + i] = columns[i];
    for (int i = group.lane; stored != nullptr && i < length * width; i += lanes)
      shared_values[own + i] = stored[i];
    columns = shared_columns + own;
    values = shared_values + own;
  }

  for (Index k = terms.sources()[row], end = terms.sources()[row + 1]; k < end; ++k) {
    const auto source = terms.source(k);
    __syncwarp(group.mask);
    for (int t = group.lane; t < source.count * width; t += lanes) {
      const int m = width == 1 ? t : t / width;
      const Column column = terms.column(source, m);
      const V term = stored != nullptr ? terms.value(source, m, t - m * width) : V{};
      const int slot = first_at_least(columns, 0, length, column);
      if (slot == length || columns[slot] != column) {
        if (outside != nullptr) outside->note(terms.place(row, k, m));
      } else if (stored != nullptr) {
        values[Index{slot - m} * width + t] += term;
      }
    }
  }
  __syncwarp(group.mask);
  for (int i = group.lane; stored != nullptr && values != stored && i < length * width; i += lanes)
    stored[i] = values[i];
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

  const auto run = [&](Column* columns) {
    const CudaDevice::Launch launch(*device_of(context), "product_pattern");
    const PatternPass pass{a, b, lengths, columns};
    const auto merge = [&](auto kernel, int lanes) {
      kernel<<<blocks_for(a.rows, lanes), block_threads, 0, launch.stream()>>>(pass);
    };
    if (longest <= 8) merge(merge_heads<4, 2>, 4);
    else if (longest <= 32) merge(merge_heads<8, 4>, 8);
    else if (longest <= 96) merge(merge_heads<32, 3>, 32);
    else merge(merge_heads<32, most_heads / 32>, 32);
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

template <class V, template <class> class Terms>
void add_terms(const Queue& queue, const CsrView& c, const Terms<V>& terms, FirstIndex* outside) {
  const auto lanes = static_cast<int>(
      std::bit_ceil(static_cast<std::size_t>(smaller<Index>(terms.usual_count(), warp_size))));
  const CudaDevice::Launch launch(queue.device, "add_terms");
  add_sources<V>
      <<<blocks_for(terms.rows(), lanes), block_threads, 0, launch.stream()>>>(c, terms, outside, lanes);
  launch.finish();
}

template void add_terms(const Queue&, const CsrView&, const ProductTerms<float>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ProductTerms<double>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ProductTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ProductTerms<Complex<double>>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ElementTerms<float>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ElementTerms<double>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ElementTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const Queue&, const CsrView&, const ElementTerms<Complex<double>>&, FirstIndex*);

}  // namespace lafem::detail::cuda
