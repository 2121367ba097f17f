// The steps that find an order in which coupled unknowns lie near each other, and that apply it.
#pragma once

#include <lafem/arch/analysis/node_tasks.hpp>
#include <lafem/arch/sparse/index_lists.hpp>

namespace lafem::detail::arch {

struct NearnessVotes {
  int entries = 0;
  int near = 0;  ///< they share a cache line or two with an entry of the row before
};

struct SampleNearness {
  static constexpr const char* name = "sample_locality";
  static constexpr Index reach = 16;
  CsrView a;
  Index samples;
  int stride;  ///< from one node's row to the next one's
  NearnessVotes* votes;

  LAFEM_HOST_DEVICE void operator()(Index sample) const {
    const Index before = sampled(sample, samples, a.rows - stride);
    const Index end = a.offsets[before + 1];
    int entries = 0;
    int near = 0;
    for (Index k = a.offsets[before + stride]; k < a.offsets[before + stride + 1] && entries < 256; ++k) {
      const Index column = a.indices[k];
      if (column > before - reach && column < before + reach) continue;
      const Index place = first_at_least(a.indices, a.offsets[before], end, column - reach);
      near += place < end && a.indices[place] <= column + reach ? 1 : 0;
      ++entries;
    }
    atomic_add(votes->entries, entries);
    atomic_add(votes->near, near);
  }
};

/// Each run of `size` vertices has the seed of one cluster. The others get the number of clusters, for none.
struct SowCluster {
  static constexpr const char* name = "cluster_rows";
  Column* clusters;
  Index size;
  Index count;

  LAFEM_HOST_DEVICE void operator()(Index vertex) const {
    const Index run = vertex / size;
    const bool is_seed = run < count && random_bits(run) % Bits64(size) == Bits64(vertex % size);
    clusters[vertex] = static_cast<Column>(is_seed ? run : count);
  }
};

/// A vertex in no cluster joins that of its first neighbour that has one.
struct GrowCluster {
  static constexpr const char* name = "cluster_rows";
  CsrView graph;
  const Column* before;
  Column* after;
  Index none;
  FirstIndex* grown;

  LAFEM_HOST_DEVICE void operator()(Index vertex) const {
    Column cluster = before[vertex];
    for (Index k = graph.offsets[vertex]; cluster == none && k < graph.offsets[vertex + 1]; ++k)
      cluster = before[graph.indices[k]];
    after[vertex] = cluster;
    if (cluster != before[vertex]) grown->note(vertex);
  }
};

/// The clusters at the ends of a member's first and last edge. Those of all members are a sample of their
/// cluster's neighbours, which is all that the next round of clustering needs.
struct SampleClusterEdges {
  static constexpr const char* name = "cluster_rows";
  CsrView graph;
  RowOffsets members;
  const Column* clusters;
  Index none;
  Column* edges;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index vertex = members[k];
    for (int end = 0; end < 2; ++end) {
      const Index other =
          graph.length(vertex) > 0 ? graph.indices[graph.offsets[vertex + end] - end] : vertex;
      edges[2 * k + end] = clusters[clusters[other] != none ? other : vertex];
    }
  }
};

/// A cluster gets two edges for each of its members.
struct CountClusterEdges {
  static constexpr const char* name = "cluster_rows";
  RowOffsets offsets;
  Index* lengths;

  LAFEM_HOST_DEVICE void operator()(Index cluster) const {
    lengths[cluster] = 2 * (offsets[cluster + 1] - offsets[cluster]);
  }
};

struct InvertOrder {
  static constexpr const char* name = "permute_rows";
  const Column* order;
  Column* places;

  LAFEM_HOST_DEVICE void operator()(Index i) const { places[order[i]] = static_cast<Column>(i); }
};

/// From an order of nodes to one of their unknowns, node by node.
struct OrderUnknown {
  static constexpr const char* name = "permute_rows";
  EvenLayout layout;
  const Column* nodes;
  Column* unknowns;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    unknowns[i] =
        static_cast<Column>(layout.unknown(nodes[i / layout.size], static_cast<int>(i % layout.size)));
  }
};

struct MeasureOrderedRow {
  static constexpr const char* name = "permute_rows";
  CsrView a;
  const Column* order;
  Index* lengths;

  LAFEM_HOST_DEVICE void operator()(Index row) const { lengths[row] = a.length(order[row]); }
};

/// Copies a row of blocks to its new place, where `lanes` calls share it. It drafts the new columns, and then
/// finds each one's place by counting the lower ones. Calls that share a row do that in two passes.
template <class V>
struct PermuteRow {
  static constexpr const char* name = "permute_rows";
  static constexpr Index grain = 256;
  BlockCsrView to;
  BlockCsrView a;
  const Column* order;
  const Column* places;
  int lanes;
  Column* drafts;
  Column* columns;  ///< null in the first of two passes

  /// The rows lie anywhere, and a CPU would wait for each.
  LAFEM_HOST_DEVICE void send_for_later_rows([[maybe_unused]] Index row) const {
#ifndef __CUDA_ARCH__
    const auto start = [&](Index ahead) {
      return a.blocks.offsets[order[smaller(row + ahead, a.blocks.rows - 1)]];
    };
    __builtin_prefetch(static_cast<const char*>(a.blocks.offsets.data) +
                       order[smaller(row + 16, a.blocks.rows - 1)] * a.blocks.offsets.entry_bytes());
    for (int line = 0; line < 2; ++line) __builtin_prefetch(a.blocks.indices + start(8) + 16 * line);
    for (int line = 0; line < 3; ++line)
      __builtin_prefetch(reinterpret_cast<const char*>(a.block<V>(start(8))) + 64 * line);
#endif
  }

  LAFEM_HOST_DEVICE void operator()(Index task) const {
    const Index row = task / lanes;
    const auto lane = static_cast<int>(task % lanes);
    const Index first = to.blocks.offsets[row];
    const Index source = a.blocks.offsets[order[row]];
    const auto length = static_cast<int>(to.blocks.length(row));
    Column* const own = drafts + first;
    send_for_later_rows(row);
    for (int k = lane; (columns == nullptr || lanes == 1) && k < length; k += lanes)
      own[k] = places[a.blocks.indices[source + k]];
    for (int k = lane; columns != nullptr && k < length; k += lanes) {
      int lower = 0;
      for (int other = 0; other < length; ++other) lower += own[other] < own[k] ? 1 : 0;
      columns[first + lower] = own[k];
      for (int e = 0; e < a.height * a.width; ++e) to.block<V>(first + lower)[e] = a.block<V>(source + k)[e];
    }
  }
};

}  // namespace lafem::detail::arch
