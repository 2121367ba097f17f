#include <lafem/analysis/locality.hpp>
#include <lafem/arch/analysis/locality_tasks.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/expansion.hpp>

namespace lafem::detail {
namespace {

/// The floats of a cluster fill a GPU's cache line.
constexpr Index cluster_size = 32;

/// In a plane mesh, hardly a vertex is further from a seed. The others come last.
constexpr int most_rounds = 12;

Array<Column> clusters_of(const CsrStorage& graph, Index count) {
  const Context& context = graph.context;
  Array<Column> clusters(context, graph.rows);
  Array<Column> before(context, graph.rows);
  for_each(context, graph.rows, arch::SowCluster{clusters, cluster_size, count});
  const auto grow = [&](FirstIndex* grown) {
    std::swap(before, clusters);
    for_each(context, graph.rows, arch::GrowCluster{graph.view(), before, clusters, count, grown});
  };
  for (int round = 0; round < most_rounds && collect<FirstIndex>(context, grow).found(); ++round) {
  }
  return clusters;
}

/// It has a last vertex with no edges, which stands for no cluster.
CsrStorage graph_of_clusters(const CsrStorage& graph, const Array<Column>& clusters, Index count) {
  const Context& context = graph.context;
  const Groups members = arch::group_by_key(context, clusters, graph.rows, count + 1);
  const auto lengths = Array<Index>::filled(context, count + 2);
  for_each(context, count, arch::CountClusterEdges{members.offsets.view(), lengths});
  CsrStorage coarse = CsrStorage::with_lengths(context, count + 1, lengths);
  for_each(context, coarse.nonzeros / 2,
           arch::SampleClusterEdges{graph.view(), members.places.view(), clusters, count,
                                    coarse.columns_to_fill()});
  return coarse;
}

}  // namespace

bool is_scattered(const CsrStorage& a, int stride) {
  constexpr Index samples = 256;
  if (a.rows < samples + stride) return false;
  const auto [entries, near] = collect<arch::NearnessVotes>(a.context, [&](arch::NearnessVotes* votes) {
    for_each(a.context, samples, arch::SampleNearness{a.view(), samples, stride, votes});
  });
  return 4 * near < entries;
}

Array<Column> compact_order(const CsrStorage& graph) {
  const Context& context = graph.context;
  const Index count = graph.rows / cluster_size;
  if (count < 2) return arch::numbers_up_to(context, graph.rows);
  const Array<Column> clusters = clusters_of(graph, count);
  const Array<Column> places =
      inverse_order(context, compact_order(graph_of_clusters(graph, clusters, count)));
  for_each(context, graph.rows,
           arch::LookUpIndex{{clusters.data(), false}, {places.data(), false}, {clusters.data(), false}});
  return {context, arch::group_by_key(context, clusters, graph.rows, count + 1).places.buffer, graph.rows};
}

Array<Column> inverse_order(const Context& context, const Array<Column>& order) {
  Array<Column> places(context, order.size());
  for_each(context, order.size(), arch::InvertOrder{order, places});
  return places;
}

BlockMatrix permuted(const BlockMatrix& a, const Array<Column>& order) {
  const Context& context = a.context;
  const Index n = a.blocks.rows;
  const Array<Index> lengths(context, n + 1);
  for_each(context, n, arch::MeasureOrderedRow{a.blocks.view(), order, lengths});
  BlockMatrix b = BlockMatrix::on(CsrStorage::with_lengths(context, n, lengths), a.format, a.height, a.width);
  const Array<Column> places = inverse_order(context, order);
  const Array<Column> drafts(context, a.blocks.nonzeros);
  const int lanes = context.backend() == Backend::generic ? 1 : 8;
  const auto pass = [&](Column* columns) {
    with_arithmetic_type(a.format, [&]<class V>(V) {
      for_each(context, n * lanes,
               arch::PermuteRow<V>{b.view(), a.view(), order, places, lanes, drafts, columns});
    });
  };
  if (lanes > 1) pass(nullptr);
  pass(b.blocks.columns_to_fill());
  return b;
}

}  // namespace lafem::detail
