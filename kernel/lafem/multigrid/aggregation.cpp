#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/aggregation.hpp>

namespace lafem::detail {

namespace {

template <class W>
Array<double> unit_scales(const Context& context, const VectorView& inverse_diagonal) {
  Array<double> scales(context, inverse_diagonal.size);
  for_each(context, scales.size(),
           arch::RootOfInverse<W>{static_cast<const W*>(inverse_diagonal.data), scales});
  return scales;
}

template <class W>
CsrStorage strong_couplings(const CsrStorage& a, const VectorView& inverse_diagonal, int side,
                            double strength) {
  const Context& context = a.context;
  const Array<double> scales = unit_scales<W>(context, inverse_diagonal);
  const arch::Couplings<W> couplings{a.view(), scales};
  if (side > 1) {
    const CsrStorage nodes = arch::zeros_like(arch::block_pattern(a, side), Format::float64);
    for_each(context, nodes.rows, arch::MeasureBlocks<W>{nodes.view(), couplings, side});
    const WorkVector node_inverses(context, nodes.rows, nodes.format);
    arch::survey_rows(nodes, node_inverses);
    return strong_couplings<double>(nodes, node_inverses, 1, strength);
  }
  const Array<float> largest(context, a.rows);
  for_each(context, a.rows, arch::FindLargestCoupling<W>{couplings, largest});
  return arch::write_rows(context, a.rows, a.rows,
                          arch::ListStrong<W>{{}, couplings, largest, static_cast<float>(strength)})
      .pattern;
}

/// Each node's aggregate, or their count for a node in none.
struct Aggregates {
  Array<Column> of_node;
  Index count;
};

Aggregates aggregate(const CsrStorage& graph) {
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
  if (modes.count == 1) return Modes::constant(context, aggregates.count, 1, tag_of<W>());
  Modes coarse{
      modes.count, modes.count, {context, aggregates.count * modes.count * modes.count, tag_of<W>()}};
  device_of(context)->set_bytes(coarse.entries.data, 0, coarse.entries.bytes());
  const Groups members = arch::group_by_key(context, aggregates.of_node, nodes, aggregates.count + 1);
  for_each(context, aggregates.count,
           arch::OrthonormaliseModes<W>{aggregates, members.offsets.view(), members.places.view(),
                                        static_cast<W*>(modes.entries.data),
                                        static_cast<W*>(coarse.entries.data)});
  return coarse;
}

template <class W>
std::optional<Coarsening> coarsen_in(const CsrStorage& a, const VectorView& inverse_diagonal,
                                     double largest_eigenvalue, const Modes& modes, double strength) {
  const Context& context = a.context;
  const CsrStorage graph = strong_couplings<W>(a, inverse_diagonal, modes.side, strength);
  const Aggregates aggregates = aggregate(graph);
  const Index coarse_rows = aggregates.count * modes.count;
  if (coarse_rows == 0 || coarse_rows > a.rows - a.rows / 8) return std::nullopt;
  const arch::Aggregation aggregation{aggregates.of_node, aggregates.count, modes.side, modes.count};
  Modes coarse_modes = split_modes<W>(context, modes, aggregation, graph.rows);

  // Weak couplings can be moved to the diagonal for one mode, but not for several.
  const CsrView kept = modes.side == 1 && modes.count == 1 ? graph.view() : a.view();
  const CsrStorage tentative =
      arch::write_rows(context, a.rows, coarse_rows, arch::ListTentative{{}, aggregation}).pattern;
  const CsrStorage p = arch::zeros_like(arch::product_pattern(context, kept, tentative.view()), a.format);
  for_each(context, a.rows,
           arch::SmoothProlongation<W>{p.view(), a.view(), kept, aggregation,
                                       static_cast<const W*>(modes.entries.data), largest_eigenvalue});
  return Coarsening{p, std::move(coarse_modes)};
}

}  // namespace

Modes Modes::constant(const Context& context, Index rows, int side, Format format) {
  Modes modes{side, side, {context, rows * side, format}};
  with_type(WideTypes{}, format, [&]<class W>(W) {
    for_each(context, rows * side, arch::ConstantModes<W>{static_cast<W*>(modes.entries.data), side});
  });
  return modes;
}

std::optional<Coarsening> coarsen(const CsrStorage& a, const VectorView& inverse_diagonal,
                                  double largest_eigenvalue, const Modes& modes, double strength) {
  const auto in_type = is_complex_format(a.format) ? coarsen_in<Cell> : coarsen_in<double>;
  return in_type(a, inverse_diagonal, largest_eigenvalue, modes, strength);
}

}  // namespace lafem::detail
