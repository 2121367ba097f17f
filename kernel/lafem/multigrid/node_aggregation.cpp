#include <lafem/arch/amg/block_prolongation.hpp>
#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/aggregates.hpp>
#include <lafem/multigrid/node_aggregation.hpp>

namespace lafem::detail {
namespace {

/// A basis function is smoothed along the couplings of nodes that are by so much stronger than aggregation
/// asks. That halves the coarse matrix of quadratic elements, and costs no iteration.
constexpr double filter_margin = 0.2;

/// A matrix with an entry for each pair of a rank's nodes that are coupled.
template <class W>
CsrStorage node_matrix(const CsrStorage& a, const VectorView& inverse_diagonal, const NodeMembers& nodes) {
  const WorkVector scales = arch::unit_diagonal_scales(a.context, inverse_diagonal);
  CsrStorage blocks = arch::zeros_like(nodes.pattern_of(a), Format::float64);
  for_each(
      a.context, blocks.rows,
      arch::MeasureBlocks<W>{blocks.view(), {a.view(), static_cast<double*>(scales.data)}, nodes.slots()});
  return blocks;
}

TwoParts strong_blocks(const CsrStorage& blocks, double strength, const RowLimit& limit) {
  const WorkVector inverses(blocks.context, blocks.rows, blocks.format);
  arch::survey_rows(blocks, inverses);
  return strong_couplings({blocks, {blocks.context, blocks.format}}, nullptr, inverses, strength,
                          limit ? RowLimit(usual_row_length(blocks.rows, blocks.nonzeros)) : limit);
}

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
  for_each(context, aggregates.count,
           arch::OrthonormaliseModes<W>{aggregates, members.offsets.view(), members.places.view(),
                                        static_cast<W*>(modes.data), static_cast<W*>(coarse.data)});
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

/// For each node, the aggregates of its kept couplings, and of all those to other ranks.
CsrStorage reached_by_nodes(const SplitCsr& a, const NodeMembers& nodes, const CsrStorage& kept,
                            const CoarseUnknowns& coarse) {
  const Context& context = a.own.context;
  const CsrStorage tentative = tentative_pattern(context, coarse);
  CsrStorage own = arch::product_pattern(context, kept.view(), nodes.united(tentative).view());
  if (a.ghost.nonzeros == 0) return own;
  return arch::united_pattern(
      own, nodes.united(arch::product_pattern(context, a.ghost_after_own().view(), tentative.view())));
}

template <class W>
std::optional<Aggregated> aggregate_nodes_in(const SurveyedMatrix& level, const JacobiStep& step,
                                             const Nodes& layout, const WorkVector& modes, int count,
                                             double strength) {
  const SplitCsr& a = level.matrix.split();
  const Context& context = a.own.context;
  NodeMembers nodes(context, a.own.rows, layout);
  const CsrStorage blocks = node_matrix<W>(a.own, level.inverse_diagonal, nodes);
  Aggregates aggregates = aggregates_of(strong_blocks(blocks, strength, row_limit_of(level)).own);
  const Distribution ranks(a, aggregates.count, count);
  if (!ranks.is_worthwhile) return std::nullopt;

  const int side = nodes.are_adjacent ? nodes.size : 1;
  if (!nodes.are_adjacent) aggregates.of_node = aggregates_of_unknowns(context, aggregates, layout);
  const WorkVector own_tentative(context, modes.size, tag_of<W>());
  arch::copy(context, own_tentative, modes);
  Modes coarse_modes = split_modes<W>(context, own_tentative,
                                      {aggregates.of_node, aggregates.count, side, count}, a.own.rows / side);
  const CoarseUnknowns coarse(a, aggregates.of_node, side, count, ranks.made, ranks.owned);
  const CsrStorage reached = reached_by_nodes(
      a, nodes, strong_blocks(blocks, std::min(strength + filter_margin, 1.0), row_limit_of(level)).own,
      coarse);

  const CsrStorage image = arch::zeros_like(
      arch::write_rows(context, a.own.rows, coarse.count * count,
                       arch::ListModeColumns{{}, reached.view(), nodes.node_of.view().indices, count})
          .pattern,
      tag_of<W>());
  const auto entries_of = [](const WorkVector& v) { return static_cast<W*>(v.data); };
  const arch::Aggregation of_unknowns{coarse.aggregates, coarse.count, 1, count};
  const WorkVector tentative = a.with_ghosts(own_tentative, count);
  const WorkVector given = a.with_ghosts(modes, count);
  const auto dropped = Array<W>::filled(context, own_tentative.size);
  for_each(context, image.rows,
           arch::FilterImage<W>{image.view(), a.view(), of_unknowns, entries_of(tentative), entries_of(given),
                                coarse_modes.entries ? entries_of(*coarse_modes.entries) : nullptr,
                                coarse.first_made, dropped});
  const CsrStorage inverse =
      step.node_inverses ? *step.node_inverses : arch::diagonal_matrix(context, level.inverse_diagonal);
  const CsrStorage p = arch::zeros_like(image, image.format);
  for_each(context, p.rows,
           arch::SubtractImage<W>{p.view(), image.view(), inverse.view(), a.view(), of_unknowns,
                                  entries_of(tentative), 4 / (3 * step.largest_eigenvalue)});

  if (coarse_modes.entries)
    coarse_modes.entries = moved(a.context, *coarse_modes.entries, count * count, ranks.made, ranks.owned);
  Aggregated made{{p, coarse.numbering}, std::move(coarse_modes)};
  if (!is_complex<W> && BlockGalerkin::suits(nodes, count))
    made.galerkin.emplace(std::move(nodes), count, blocks, reached);
  return made;
}

}  // namespace

std::optional<Aggregated> aggregate_nodes(const SurveyedMatrix& a, const JacobiStep& step,
                                          const Nodes& layout, const WorkVector& modes, int count,
                                          double strength) {
  return is_complex_format(a.inverse_diagonal.format)
             ? aggregate_nodes_in<Cell>(a, step, layout, modes, count, strength)
             : aggregate_nodes_in<double>(a, step, layout, modes, count, strength);
}

}  // namespace lafem::detail
