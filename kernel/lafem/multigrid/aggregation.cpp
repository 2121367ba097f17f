#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/coarse_unknowns.hpp>
#include <lafem/util/host_memory.hpp>

namespace lafem::detail {

namespace {

/// The patterns of a rank's own columns, and of its ghosts', which are numbered after those.
struct TwoParts {
  CsrStorage own;
  CsrStorage ghost;

  /// For the rows' lengths.
  SplitView view() const { return {own.view(), ghost.view()}; }
};

WorkVector with_ghosts(const Halo* halo, const WorkVector& own, int width = 1) {
  return halo != nullptr ? halo->extend(own, width) : own;
}

/// The length above which a row counts as long, where there is such a row.
using LongRows = std::optional<Index>;

template <class V>
void set_long_rows(const TwoParts& a, const LongRows& long_rows, const WorkVector& entries, V value) {
  if (long_rows)
    for_each(a.own.context, a.own.rows,
             arch::SetLongRow<V>{a.view(), *long_rows, static_cast<V*>(entries.data), value});
}

/// A long row's couplings get the size zero, and it lists itself alone.
template <class W>
TwoParts strong_couplings(const TwoParts& a, const Halo* halo, const VectorView& inverse_diagonal,
                          double strength, const LongRows& long_rows) {
  const Context& context = a.own.context;
  const WorkVector own_scales = arch::unit_diagonal_scales(context, inverse_diagonal);
  set_long_rows(a, long_rows, own_scales, 0.0);
  const WorkVector scales = with_ghosts(halo, own_scales);
  const auto couplings = [&](const CsrStorage& part) {
    return arch::Couplings<W>{part.view(), static_cast<double*>(scales.data)};
  };
  const WorkVector own_largest(context, a.own.rows, Format::float32);
  for_each(context, a.own.rows,
           arch::FindLargestCoupling<W>{couplings(a.own), couplings(a.ghost),
                                        static_cast<float*>(own_largest.data)});
  set_long_rows(a, long_rows, own_largest, 1.0F);
  const WorkVector largest = with_ghosts(halo, own_largest);
  const auto strong = [&](const CsrStorage& part) {
    return arch::write_rows(
               context, part.rows, part.columns,
               arch::ListStrong<W>{
                   {}, couplings(part), static_cast<float*>(largest.data), static_cast<float>(strength)})
        .pattern;
  };
  return {strong(a.own), a.ghost.nonzeros > 0 ? strong(a.ghost) : a.ghost};
}

/// A matrix with an entry for each pair of a rank's nodes that are coupled.
template <class W>
CsrStorage node_matrix(const CsrStorage& a, const VectorView& inverse_diagonal, const Nodes& nodes) {
  const Context& context = a.context;
  const WorkVector scales = arch::unit_diagonal_scales(context, inverse_diagonal);
  const arch::Couplings<W> couplings{a.view(), static_cast<double*>(scales.data)};
  if (nodes.are_adjacent()) {
    CsrStorage blocks = arch::zeros_like(arch::block_pattern(a, nodes.size), Format::float64);
    for_each(context, blocks.rows, arch::MeasureBlocks<W>{blocks.view(), couplings, nodes.size});
    return blocks;
  }
  const CsrStorage node_of = arch::even_rows(context, a.rows, nodes.count, 1, nodes.of_unknown.buffer());
  const CsrStorage members = Expansion{node_of}.transposed().pattern;
  const CsrStorage reached = arch::product_pattern(context, a.view(), node_of.view());
  CsrStorage blocks =
      arch::zeros_like(arch::product_pattern(context, members.view(), reached.view()), Format::float64);
  for_each(context, blocks.rows,
           arch::MeasureBlocks<W>{blocks.view(), couplings, nodes.size, nodes.of_unknown, members.view()});
  return blocks;
}

TwoParts strong_blocks(const CsrStorage& blocks, double strength, const LongRows& long_rows) {
  const WorkVector inverses(blocks.context, blocks.rows, blocks.format);
  arch::survey_rows(blocks, inverses);
  return strong_couplings<double>(
      {blocks, {blocks.context, blocks.format}}, nullptr, inverses, strength,
      long_rows ? LongRows(usual_row_length(blocks.rows, blocks.nonzeros)) : long_rows);
}

TwoParts without_long_rows(const TwoParts& a, const LongRows& long_rows) {
  if (!long_rows) return a;
  const auto usual = [&](const CsrStorage& part) {
    return arch::write_rows(part.context, part.rows, part.columns,
                            arch::ListUsualCouplings{{}, a.view(), *long_rows, part.view()})
        .pattern;
  };
  return {usual(a.own), a.ghost.nonzeros > 0 ? usual(a.ghost) : a.ghost};
}

/// Each node's aggregate, or their count for a node in none.
struct Aggregates {
  Array<Column> of_node;
  Index count;
};

Aggregates aggregates_of(const CsrStorage& graph) {
  const Context& context = graph.context;
  const Index n = graph.rows;
  const Array<Column> first(context, n);
  const arch::AggregateState state{graph.view(), first};
  const Array<arch::Ballot> ballots(context, n);
  const Array<arch::Ballot> nearby(context, n);
  for_each(context, n, arch::Nominate{state, ballots, nearby});
  const auto round = [&](FirstIndex* undecided) {
    for_each(context, n, arch::LookAround{state, ballots, nearby});
    for_each(context, n, arch::Decide{state, ballots, nearby, undecided});
  };
  while (collect<FirstIndex>(context, round).found()) {
  }
  for_each(context, n, arch::JoinRoot{state, ballots, nearby});

  const Array<Column> of_node(context, n);
  const Array<Index> ranks(context, n + 1);
  for_each(context, n, arch::JoinNeighbours{state, of_node, ranks});
  const Index count = arch::prefix_sums(context, ranks);
  for_each(context, n, arch::NumberAggregate{of_node, ranks, count});
  return {of_node, count};
}

/// A single mode is left as it is, so that the coarse one is a constant, which 16-bit levels keep in their
/// null space.
template <class W>
Modes split_modes(const Context& context, const Modes& modes, const arch::Aggregation& aggregates,
                  Index nodes) {
  if (modes.count == 1 || !modes.entries) return {{}, 1};
  const WorkVector coarse(context, aggregates.count * modes.count * modes.count, tag_of<W>());
  device_of(context)->set_bytes(coarse.data, 0, coarse.bytes());
  const Groups members = arch::group_by_key(context, aggregates.of_node, nodes, aggregates.count + 1);
  for_each(context, aggregates.count,
           arch::OrthonormaliseModes<W>{aggregates, members.offsets.view(), members.places.view(),
                                        static_cast<W*>(modes.entries->data), static_cast<W*>(coarse.data)});
  return {{modes.count}, modes.count, coarse};
}

/// The coarse unknowns that the kept couplings of each row reach.
CsrStorage prolongation_pattern(const TwoParts& kept, const arch::Aggregation& aggregates, Index unknowns) {
  const Context& context = kept.own.context;
  const CsrStorage tentative = arch::write_rows(context, unknowns, aggregates.count * aggregates.modes,
                                                arch::ListTentative{{}, aggregates})
                                   .pattern;
  const auto reached = [&](const CsrStorage& part) {
    return arch::product_pattern(context, part.view(), tentative.view());
  };
  return kept.ghost.nonzeros > 0 ? arch::united_pattern(reached(kept.own), reached(kept.ghost))
                                 : reached(kept.own);
}

template <class W>
CsrStorage smoothed_prolongation(const TwoParts& a, const TwoParts& kept, const arch::Aggregation& aggregates,
                                 Index unknowns, const std::optional<WorkVector>& modes,
                                 double largest_eigenvalue) {
  const Context& context = a.own.context;
  // A set-up's memory peaks with the pattern, and again with the values.
  const bool is_large = context.backend() == Backend::generic && kept.own.nonzeros > 1 << 22;
  if (is_large) return_free_host_memory();
  const CsrStorage pattern = prolongation_pattern(kept, aggregates, unknowns);
  if (is_large) return_free_host_memory();
  CsrStorage p = arch::zeros_like(pattern, a.own.format);
  for_each(context, p.rows,
           arch::SmoothProlongation<W>{
               p.view(), a.own.view(), kept.own.view(), a.ghost.view(), kept.ghost.view(), aggregates,
               modes ? static_cast<const W*>(modes->data) : nullptr, largest_eigenvalue});
  return p;
}

/// Makes each unknown a node of its own, in its former node's aggregate.
Array<Column> aggregates_of_unknowns(const Context& context, const Aggregates& aggregates,
                                     const Nodes& nodes) {
  Array<Column> of_unknown(context, nodes.of_unknown.size());
  for_each(context, of_unknown.size(),
           arch::LookUpAggregate{of_unknown, aggregates.of_node, nodes.of_unknown});
  return of_unknown;
}

template <class W>
std::optional<Aggregated> aggregate_in(const SurveyedMatrix& level, double largest_eigenvalue,
                                       const Modes& modes, double strength) {
  const SplitCsr& a = level.matrix.split();
  const Nodes& nodes = modes.nodes;
  const TwoParts parts{a.own, a.ghost_after_own()};
  const LongRows long_rows = level.has_long_rows() ? LongRows(level.usual_length()) : std::nullopt;
  const TwoParts graph =
      nodes.size == 1
          ? strong_couplings<W>(parts, a.halo.get(), level.inverse_diagonal, strength, long_rows)
          : strong_blocks(node_matrix<W>(a.own, level.inverse_diagonal, nodes), strength, long_rows);
  Aggregates aggregates = aggregates_of(graph.own);
  const Ranges made(a.context, aggregates.count);
  const Index coarse_rows = made.total() * modes.count;
  if (coarse_rows == 0 || coarse_rows > a.rows.total() - a.rows.total() / 8) return std::nullopt;

  const int side = nodes.are_adjacent() ? nodes.size : 1;
  if (!nodes.are_adjacent()) aggregates.of_node = aggregates_of_unknowns(a.own.context, aggregates, nodes);
  const Ranges owned = gathered(a.context, made, modes.count);
  Modes coarse_modes = split_modes<W>(
      a.own.context, modes, {aggregates.of_node, aggregates.count, side, modes.count}, a.own.rows / side);
  if (coarse_modes.entries)
    coarse_modes.entries = moved(a.context, *coarse_modes.entries, modes.count * modes.count, made, owned);
  const CoarseUnknowns coarse(a, aggregates.of_node, side, modes.count, made, owned);

  // Weak couplings can be moved to the diagonal for one mode, but not for several.
  const CsrStorage p = smoothed_prolongation<W>(
      parts, nodes.size == 1 && modes.count == 1 ? graph : without_long_rows(parts, long_rows),
      {coarse.aggregates, coarse.count, 1, modes.count}, coarse.aggregates.size(),
      modes.entries ? std::optional(a.with_ghosts(*modes.entries, modes.count)) : std::nullopt,
      largest_eigenvalue);
  return Aggregated{{p, coarse.numbering}, std::move(coarse_modes)};
}

}  // namespace

Modes Modes::constant(const Context& context, Index rows, const Nodes& nodes, Format format) {
  if (nodes.size == 1) return {nodes, 1};
  const WorkVector entries(context, rows * nodes.size, format);
  with_type(WideTypes{}, format, [&]<class W>(W) {
    for_each(context, entries.size,
             arch::ConstantModes<W>{static_cast<W*>(entries.data), nodes.size, nodes.components});
  });
  return {nodes, nodes.size, entries};
}

std::optional<Aggregated> aggregate(const SurveyedMatrix& a, double largest_eigenvalue, const Modes& modes,
                                    double strength) {
  const auto in_type =
      is_complex_format(a.inverse_diagonal.format) ? aggregate_in<Cell> : aggregate_in<double>;
  return in_type(a, largest_eigenvalue, modes, strength);
}

}  // namespace lafem::detail
