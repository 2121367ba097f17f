#include <lafem/arch/amg/block_prolongation.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/aggregates.hpp>
#include <lafem/multigrid/node_aggregation.hpp>
#include <lafem/multigrid/node_matrix.hpp>

namespace lafem::detail {
namespace {

/// A basis function is smoothed along the couplings of nodes that are by so much stronger than aggregation
/// asks. That halves the coarse matrix of quadratic elements, and costs no iteration.
constexpr double filter_margin = 0.2;

/// A single mode is left as it is, so that the coarse one is a constant, which 16-bit levels keep in their
/// null space.
template <class W>
Modes split_modes(const Context& context, const WorkVector& modes, const arch::Aggregation& aggregates,
                  Index nodes) {
  const int count = aggregates.modes;
  if (count == 1) return {{}, 1};
  const WorkVector coarse(context, aggregates.count * count * count, tag_of<W>());
  device_of(context)->set_bytes(coarse.data, 0, coarse.bytes());
  const Groups members = arch::group_by_key(context, aggregates.of_node, nodes, aggregates.count + 1);
  for (int step = 0; step < count; ++step) {
    for_each(context, aggregates.count * count,
             arch::OrthonormaliseModes<W>{aggregates, members.offsets.view(), members.places.view(),
                                          static_cast<W*>(modes.data), static_cast<W*>(coarse.data), step});
  }
  return {{count}, count, coarse};
}

/// Makes each unknown a node of its own, in its former node's aggregate.
Array<Column> aggregates_of_unknowns(const Context& context, const Aggregates& aggregates,
                                     const Nodes& nodes) {
  Array<Column> of_unknown(context, nodes.of_unknown.size());
  for_each(context, of_unknown.size(),
           arch::LookUpAggregate{of_unknown, aggregates.of_node, nodes.of_unknown});
  return of_unknown;
}

/// For each node, the aggregates of its kept couplings. Those to ghosts are its unknowns'.
CsrStorage reached_by_nodes(const NodeMembers& nodes, const TwoParts& kept, const CoarseUnknowns& coarse) {
  const Context& context = kept.own.context;
  const CsrStorage tentative = tentative_pattern(context, coarse);
  CsrStorage own = arch::product_pattern(context, kept.own.view(), nodes.united(tentative).view());
  if (kept.ghost.nonzeros == 0) return own;
  return arch::united_pattern(
      own, nodes.united(arch::product_pattern(context, kept.ghost.view(), tentative.view())));
}

template <class W>
std::optional<Aggregated> aggregate_nodes_in(SurveyedMatrix& level, const JacobiStep& step,
                                             const Nodes& layout, const WorkVector& modes, int count,
                                             double strength) {
  const SplitBlocks& a = level.matrix.stored();
  const Context& context = a.own.context;
  NodeMembers nodes(context, a.own.rows, layout);
  const BlockMatrix blocks = nodes.blocks_of(level.matrix);
  const NodeMatrix<W> couplings(level, blocks, nodes, count);
  Aggregates aggregates = aggregates_of(couplings.strong(strength));
  const Distribution ranks(a, aggregates.count, count);
  if (!ranks.is_worthwhile) return std::nullopt;

  const int side = nodes.are_adjacent ? nodes.size : 1;
  if (!nodes.are_adjacent) aggregates.of_node = aggregates_of_unknowns(context, aggregates, layout);
  const WorkVector own_tentative(context, modes.size, tag_of<W>());
  arch::copy(context, own_tentative, modes);
  Modes coarse_modes = split_modes<W>(context, own_tentative,
                                      {aggregates.of_node, aggregates.count, side, count}, a.own.rows / side);
  const CoarseUnknowns coarse(a, aggregates.of_node, side, count, ranks.made, ranks.owned);
  const double filter = std::min(strength + filter_margin, 1.0);
  const CsrStorage reached =
      reached_by_nodes(nodes, {couplings.strong(filter), couplings.strong_at_border(filter)}, coarse);

  const auto entries_of = [](const VectorView& v) { return static_cast<W*>(v.data); };
  const BlockMatrix image = BlockMatrix::zeros_on(reached, tag_of<W>(), nodes.size, count);
  const WorkVector tentative = a.with_ghosts(own_tentative, count);
  const arch::BlockSmoothing<W> smoothing{image.view(),
                                          blocks.view(),
                                          a.ghost.view(),
                                          nodes.slots(),
                                          {coarse.aggregates, coarse.count, 1, count},
                                          entries_of(tentative)};
  const WorkVector all_modes = a.with_ghosts(modes, count);
  const auto dropped = Array<W>::filled(context, own_tentative.size);
  for_each(context, a.own.rows,
           arch::FilterImage<W>{smoothing, entries_of(all_modes),
                                coarse_modes.entries ? entries_of(*coarse_modes.entries) : nullptr,
                                coarse.first_made, dropped});
  const BlockMatrix p = BlockMatrix::zeros_on(reached, tag_of<W>(), nodes.size, count);
  for_each(context, a.own.rows,
           arch::SubtractImage<W>{smoothing, p.view(),
                                  step.node_inverses ? entries_of(step.node_inverses->value_view()) : nullptr,
                                  entries_of(level.inverse_diagonal), 4 / (3 * step.largest_eigenvalue)});

  if (coarse_modes.entries)
    coarse_modes.entries = moved(a.context, *coarse_modes.entries, count * count, ranks.made, ranks.owned);
  return Aggregated{{p, coarse.numbering}, std::move(coarse_modes), std::move(nodes)};
}

}  // namespace

std::optional<Aggregated> aggregate_nodes(SurveyedMatrix& a, const JacobiStep& step, const Nodes& layout,
                                          const WorkVector& modes, int count, double strength) {
  return is_complex_format(a.inverse_diagonal.format)
             ? aggregate_nodes_in<Cell>(a, step, layout, modes, count, strength)
             : aggregate_nodes_in<double>(a, step, layout, modes, count, strength);
}

}  // namespace lafem::detail
