#include <lafem/analysis/census.hpp>
#include <lafem/analysis/nodes.hpp>
#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/analysis/node_tasks.hpp>
#include <lafem/arch/sparse/index_lists.hpp>

namespace lafem {

std::string_view to_string(NodeOrder order) {
  if (order == NodeOrder::by_node) return "by node";
  return order == NodeOrder::by_component ? "by component" : "irregular";
}

namespace detail {
namespace {

using arch::most_components;

/// Each rank samples so many nodes. A layout that is wrong in a tenth of them then passes once in a million
/// times.
constexpr Index most_samples = 256;

/// The first round has only complete nodes to go by, and the others mend its errors.
constexpr int adoption_rounds = 3;

/// Returns the votes of all ranks' samples.
arch::NodeVotes take_votes(const SplitCsr& a) {
  const Index samples = smaller(most_samples, a.own.rows);
  const auto own = collect<arch::NodeVotes>(a.context, [&](arch::NodeVotes* votes) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(a.context, samples * arch::SampleNodes<W>::trials,
               arch::SampleNodes<W>{a.own.view(), samples, votes});
    });
  });
  arch::NodeVotes all;
  for (const arch::NodeVotes& part : all_gather(a.context, own)) all.add(part);
  return all;
}

/// High orders have rows that are alike too, on their edges and cells, but not throughout. Next to a support
/// a solid's couplings do not cancel, and in a small mesh most nodes are there. Where all rows are alike and
/// no couplings cancel, the nodes are the cells of a discontinuous method, or carry several species.
bool is_convincing(const arch::LayoutVotes& votes, bool diffusive) {
  if (votes.alike < 0.98 * votes.tried || 2 * votes.coupled <= votes.tried) return false;
  return 4 * votes.cancelling > votes.tried || (!diffusive && votes.alike == votes.tried);
}

Nodes spelt_out(const SplitBlocks& a, int size, NodeOrder order) {
  const Index n = a.own.rows;
  Nodes nodes{size, order, n / size, {a.context, n}, {a.context, n}};
  const arch::EvenLayout layout{size, static_cast<Column>(nodes.count), order == NodeOrder::by_component};
  for_each(a.context, n, arch::SpellOutLayout{layout, nodes.of_unknown, nodes.components});
  return nodes;
}

/// Nodes from the rows that have one pattern, if the couplings cancel in most rows.
Nodes grouped_twins(const SplitCsr& a, int size) {
  const Context& context = a.context;
  const Index n = a.own.rows;
  Nodes nodes{size, NodeOrder::irregular, 0, {context, n}};
  const Array<Column> certain(context, n);
  const Array<Index> ranks(context, n + 1);
  for_each(context, n, arch::GroupTwins{a.own.view(), size, nodes.of_unknown, certain, ranks});
  nodes.count = arch::prefix_sums(context, ranks);
  for_each(context, n, arch::NumberAggregate{nodes.of_unknown, ranks, nodes.count});

  const Array<Column> cancels(context, n);
  nodes.components = certain;
  for (int round = 0; round < adoption_rounds; ++round) {
    const Array<Column> before = a.with_ghosts(std::exchange(nodes.components, {context, n}));
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(context, n,
               arch::AdoptComponent<W>{a.view(), size, certain, before, nodes.components, cancels});
    });
    if (count_labels(a, cancels)[1] < a.rows.total() / (round == 0 ? 4 : 2)) return {};
  }
  return nodes;
}

Nodes even_nodes(const SplitCsr& a, const arch::NodeVotes& votes, bool diffusive) {
  const auto divides_all_ranks = [&](int size) {
    return std::ranges::all_of(a.rows.starts(), [=](Index start) { return start % size == 0; });
  };
  for (int size = most_components; size > 1; --size) {
    if (divides_all_ranks(size) && is_convincing(votes.even[0][size], diffusive)) return {size};
  }
  // The layers of a thin grid can pass for components, so the usual sizes come first.
  for (const int size : {3, 2, 4, 5, 6, 7, 8}) {
    if (divides_all_ranks(size) && is_convincing(votes.even[1][size], diffusive))
      return spelt_out(a, size, NodeOrder::by_component);
  }
  return {};
}

}  // namespace

Array<Column> Nodes::components_of(const SplitBlocks& a) const {
  return are_adjacent() ? spelt_out(a, size, order).components : components;
}

Nodes order_of_nodes(const SplitCsr& a, int size) {
  const arch::NodeVotes votes = take_votes(a);
  const bool is_by_component =
      !is_convincing(votes.even[0][size], false) && is_convincing(votes.even[1][size], false);
  return is_by_component ? spelt_out(a, size, NodeOrder::by_component) : Nodes{size};
}

Nodes find_even_nodes(const SplitCsr& a, bool diffusive) { return even_nodes(a, take_votes(a), diffusive); }

Nodes find_nodes(const SplitCsr& a, bool diffusive) {
  const arch::NodeVotes votes = take_votes(a);
  if (Nodes even = even_nodes(a, votes, diffusive); even.size > 1) return even;
  const int* const commonest = std::ranges::max_element(votes.twins);
  const auto size = static_cast<int>(commonest - votes.twins);
  const bool is_majority =
      2 * *commonest > std::accumulate(std::begin(votes.twins), std::end(votes.twins), 0);
  return size > 1 && is_majority ? grouped_twins(a, size) : Nodes{};
}

}  // namespace detail
}  // namespace lafem
