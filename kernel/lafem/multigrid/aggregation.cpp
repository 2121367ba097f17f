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
};

WorkVector with_ghosts(const Halo* halo, const WorkVector& own, int width = 1) {
  return halo != nullptr ? halo->extend(own, width) : own;
}

template <class W>
WorkVector unit_scales(const Context& context, const VectorView& inverse_diagonal) {
  WorkVector scales(context, inverse_diagonal.size, Format::float64);
  for_each(context, scales.size,
           arch::RootOfInverse<W>{static_cast<const W*>(inverse_diagonal.data),
                                  static_cast<double*>(scales.data)});
  return scales;
}

template <class W>
TwoParts strong_couplings(const TwoParts& a, const Halo* halo, const VectorView& inverse_diagonal,
                          double strength) {
  const Context& context = a.own.context;
  const WorkVector scales = with_ghosts(halo, unit_scales<W>(context, inverse_diagonal));
  const auto couplings = [&](const CsrStorage& part) {
    return arch::Couplings<W>{part.view(), static_cast<double*>(scales.data)};
  };
  const WorkVector own_largest(context, a.own.rows, Format::float32);
  for_each(context, a.own.rows,
           arch::FindLargestCoupling<W>{couplings(a.own), couplings(a.ghost),
                                        static_cast<float*>(own_largest.data)});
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

/// Among a rank's own nodes.
template <class W>
TwoParts strong_blocks(const CsrStorage& a, const VectorView& inverse_diagonal, int side, double strength) {
  const Context& context = a.context;
  const WorkVector scales = unit_scales<W>(context, inverse_diagonal);
  const CsrStorage nodes = arch::zeros_like(arch::block_pattern(a, side), Format::float64);
  for_each(context, nodes.rows,
           arch::MeasureBlocks<W>{nodes.view(), {a.view(), static_cast<double*>(scales.data)}, side});
  const WorkVector node_inverses(context, nodes.rows, nodes.format);
  arch::survey_rows(nodes, node_inverses);
  return strong_couplings<double>({nodes, {context, nodes.format}}, nullptr, node_inverses, strength);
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
  if (modes.count == 1 || !modes.entries) return {1, 1};
  const WorkVector coarse(context, aggregates.count * modes.count * modes.count, tag_of<W>());
  device_of(context)->set_bytes(coarse.data, 0, coarse.bytes());
  const Groups members = arch::group_by_key(context, aggregates.of_node, nodes, aggregates.count + 1);
  for_each(context, aggregates.count,
           arch::OrthonormaliseModes<W>{aggregates, members.offsets.view(), members.places.view(),
                                        static_cast<W*>(modes.entries->data), static_cast<W*>(coarse.data)});
  return {modes.count, modes.count, coarse};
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

template <class W>
std::optional<Aggregated> aggregate_in(const SplitCsr& a, const VectorView& inverse_diagonal,
                                       double largest_eigenvalue, const Modes& modes, double strength) {
  const TwoParts parts{a.own, a.ghost_after_own()};
  const TwoParts graph = modes.side == 1
                             ? strong_couplings<W>(parts, a.halo.get(), inverse_diagonal, strength)
                             : strong_blocks<W>(a.own, inverse_diagonal, modes.side, strength);
  const Aggregates aggregates = aggregates_of(graph.own);
  const Ranges made(a.context, aggregates.count);
  const Index coarse_rows = made.total() * modes.count;
  if (coarse_rows == 0 || coarse_rows > a.rows.total() - a.rows.total() / 8) return std::nullopt;

  const Ranges owned = gathered(a.context, made, modes.count);
  Modes coarse_modes = split_modes<W>(
      a.own.context, modes, {aggregates.of_node, aggregates.count, modes.side, modes.count}, graph.own.rows);
  if (coarse_modes.entries)
    coarse_modes.entries = moved(a.context, *coarse_modes.entries, modes.count * modes.count, made, owned);
  const CoarseUnknowns coarse(a, aggregates.of_node, modes.side, modes.count, made, owned);

  // Weak couplings can be moved to the diagonal for one mode, but not for several.
  const CsrStorage p = smoothed_prolongation<W>(
      parts, modes.side == 1 && modes.count == 1 ? graph : parts,
      {coarse.aggregates, coarse.count, 1, modes.count}, coarse.aggregates.size(),
      modes.entries ? std::optional(with_ghosts(a.halo.get(), *modes.entries, modes.count)) : std::nullopt,
      largest_eigenvalue);
  return Aggregated{{p, coarse.numbering}, std::move(coarse_modes)};
}

}  // namespace

Modes Modes::constant(const Context& context, Index rows, int side, Format format) {
  if (side == 1) return {1, 1};
  const WorkVector entries(context, rows * side, format);
  with_type(WideTypes{}, format, [&]<class W>(W) {
    for_each(context, entries.size, arch::ConstantModes<W>{static_cast<W*>(entries.data), side});
  });
  return {side, side, entries};
}

std::optional<Aggregated> aggregate(const SplitCsr& a, const VectorView& inverse_diagonal,
                                    double largest_eigenvalue, const Modes& modes, double strength) {
  const auto in_type = is_complex_format(a.own.format) ? aggregate_in<Cell> : aggregate_in<double>;
  return in_type(a, inverse_diagonal, largest_eigenvalue, modes, strength);
}

}  // namespace lafem::detail
