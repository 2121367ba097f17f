// The terms of sparse products and of assembly, added to rows whose pattern is known.
#include <lafem/arch/cuda/group.cuh>
#include <lafem/arch/cuda/row_loop.cuh>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/runtime/cuda_device.hpp>

#include <algorithm>
#include <bit>
#include <climits>

namespace lafem::detail::cuda {
namespace {

// A row of the result adds a term to one part of each of a few columns, in order, and tells which of them it
// lacks, or -1. It skips columns of -1.

template <class V>
struct StoredRow {
  const Column* columns;
  V* values;
  int length;

  template <int count>
  __device__ int add(const Column (&column)[count], const V (&term)[count], int width, int part) const {
    int missed = -1;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int slot = first_at_least(columns, 0, column[i] < 0 ? 0 : length, column[i]);
      if (slot < length && columns[slot] == column[i]) {
        if (values != nullptr) values[Index{slot} * width + part] += term[i];
      } else if (column[i] >= 0) {
        missed = i;
      }
      __syncwarp();
    }
    return missed;
  }
};

/// The rows of a thread block, in shared memory. Groups start on different banks.
template <class V>
struct Staging {
  static constexpr int slots_per_thread = sizeof(V) > 8 ? 4 : 8;
  static constexpr int pitch = slots_per_thread + 1;
  V values[block_threads * pitch];
  Column columns[block_threads * pitch];
};

/// These kernels are bound by their instructions and by shared memory. With a length padded to a power of two
/// and places counted in bytes, a step of the search takes three.
template <class V>
struct StagedRow {
  static constexpr unsigned unit = sizeof(Column);
  Staging<V>& all;
  unsigned first;
  int padded_length;

  /// What a group of so many threads always has room for.
  static __device__ constexpr int least_length(int lanes) { return lanes * 4; }

  __device__ Column column_at(unsigned place) const {
    return *reinterpret_cast<const Column*>(reinterpret_cast<const char*>(all.columns) + place);
  }

  template <int count>
  __device__ int add(const Column (&column)[count], const V (&term)[count], int width, int part) const {
    unsigned place[count];
#pragma unroll
    for (unsigned& start : place) start = first * unit;
    const auto advance = [&](unsigned step) {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (column_at(place[i] + step * unit) <= column[i]) place[i] += step * unit;
      }
    };
#pragma unroll 1
    for (int step = padded_length / 2; step > 8; step /= 2) advance(step);
#pragma unroll
    for (int step = 8; step > 0; step /= 2) {
      if (step < least_length(count) || step < padded_length) advance(step);
    }

    int missed = -1;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const bool found = column_at(place[i]) == column[i];
      if (found) all.values[first + (place[i] / unit - first) * width + part] += term[i];
      missed = !found && column[i] >= 0 ? i : missed;
      __syncwarp();
    }
    return missed;
  }
};

/// Adds the sources that some threads from the group's `first` on describe, one after the other since only
/// the columns of one source differ. Calls miss(thread, place in its source) for a term that has no slot.
template <class Row, class Terms, class Weight, class Miss>
__device__ __forceinline__ void add_together(const Group& group, const Row& row, const Terms& terms,
                                             const Source<Weight>& mine, int first, const Miss& miss) {
  constexpr int count = Terms::at_once;
  const int width = terms.width();
  Source<Weight> source[count];
  int longest = 0;
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const int owner = static_cast<int>(threadIdx.x) - group.lane + first + i;
    source[i] = {shuffle(mine.first, owner), shuffle(mine.weight, owner), shuffle(mine.count, owner)};
    longest = larger(longest, source[i].count);
  }

  int t = group.lane;
  do {
    const int m = width == 1 ? t : t / width;
    const int part = t - m * width;
    Column column[count];
    decltype(terms.value(mine, 0, 0)) term[count]{};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      column[i] = m < source[i].count ? terms.column(source[i], m) : -1;
      if (m < source[i].count && terms.has_values()) term[i] = terms.value(source[i], m, part);
    }
    if (const int missed = row.add(column, term, width, part); missed >= 0) miss(first + missed, m);
    t += group.lanes;
  } while (__any_sync(~0U, t < longest * width));
}

/// Each thread describes a source, and then the group adds them.
template <class V, class Terms>
__global__ void __launch_bounds__(block_threads, 4)
    add_sources(const CsrView c, const Terms terms, FirstIndex* outside, int lanes) {
  __shared__ Staging<V> staging;
  const Group group(lanes);
  const bool is_mine = group.number < terms.rows();
  const bool has_values = c.values != nullptr;
  const Index row = is_mine ? terms.row(group.number) : 0;

  const auto add_all = [&](const auto& sums) {
    const Index end = is_mine ? terms.sources()[row + 1] : 0;
    for (Index k = is_mine ? terms.sources()[row] : 0; __any_sync(~0U, k < end); k += lanes) {
      const auto mine = k + group.lane < end ? terms.source(k + group.lane) : decltype(terms.source(0)){};
      const int described = greatest_in_warp(k + group.lane < end ? group.lane + 1 : 0);
#pragma unroll 1
      for (int first = 0; first < described; first += Terms::at_once) {
        add_together(group, sums, terms, mine, first, [&](int which, int m) {
          if (outside != nullptr) outside->note(terms.place(row, k + which, m));
        });
      }
    }
  };

  const StoredRow<V> stored{c.indices + c.offsets[row],
                            has_values ? &c.value<V>(c.offsets[row] * terms.width()) : nullptr,
                            is_mine ? static_cast<int>(c.length(row)) : 0};
  const int longest = greatest_in_warp(stored.length);
  if (Index{longest} * terms.width() > lanes * Staging<V>::slots_per_thread) return add_all(stored);

  const StagedRow<V> staged{staging, (threadIdx.x - group.lane) * staging.pitch,
                            1 << 32 - __clz(larger(longest, StagedRow<V>::least_length(Terms::at_once)) - 1)};
  const int count = has_values ? stored.length * terms.width() : 0;
#pragma unroll 1
  for (int i = group.lane; i < staged.padded_length; i += lanes)
    staging.columns[staged.first + i] = i < stored.length ? stored.columns[i] : INT_MAX;
#pragma unroll 1
  for (int i = group.lane; i < count; i += lanes) staging.values[staged.first + i] = stored.values[i];
  __syncwarp();
  add_all(staged);
#pragma unroll 1
  for (int i = group.lane; i < count; i += lanes) stored.values[i] = staging.values[staged.first + i];
}

}  // namespace

template <class V, template <class> class Terms>
void add_terms(const Queue& queue, const CsrView& c, const Terms<V>& terms, FirstIndex* outside) {
  const auto lanes = static_cast<int>(
      std::bit_ceil<std::size_t>(std::clamp<Index>(terms.threads_for(c), Terms<V>::at_once, warp_size)));
  const CudaDevice::Launch launch(queue.device, "add_terms");
  add_sources<V><<<Group::blocks_for(terms.rows(), lanes), block_threads, 0, launch.stream()>>>(
      c, terms, outside, lanes);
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
