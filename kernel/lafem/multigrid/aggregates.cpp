#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/aggregates.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

WorkVector with_ghosts(const Halo* halo, const WorkVector& own) {
  return halo != nullptr ? halo->extend(own, 1) : own;
}

template <class V>
void set_long_rows(const TwoParts& a, const RowLimit& limit, const WorkVector& entries, V value) {
  if (limit)
    for_each(a.own.context, a.own.rows,
             arch::SetLongRow<V>{a.view(), *limit, static_cast<V*>(entries.data), value});
}

/// It lifts the default strength above 0.35, and leaves the largest coupling strong at any other.
float stretched_factor(double strength) { return static_cast<float>(std::clamp(0.9 / strength, 1.0, 1.3)); }

template <class W>
TwoParts find_strong(const TwoParts& a, const Halo* halo, const VectorView& inverse_diagonal, double strength,
                     const RowLimit& limit, const float* border) {
  const Context& context = a.own.context;
  const WorkVector own_scales = arch::unit_diagonal_scales(context, inverse_diagonal);
  set_long_rows(a, limit, own_scales, 0.0);
  const WorkVector scales = with_ghosts(halo, own_scales);
  const auto couplings = [&](const CsrStorage& part) {
    return arch::Couplings<W>{part.view(), static_cast<double*>(scales.data)};
  };
  const WorkVector own_largest(context, a.own.rows, Format::float32);
  for_each(context, a.own.rows,
           arch::FindLargestCoupling<W>{couplings(a.own), couplings(a.ghost),
                                        static_cast<float*>(own_largest.data), stretched_factor(strength),
                                        border});
  set_long_rows(a, limit, own_largest, 1.0F);
  const WorkVector largest = with_ghosts(halo, own_largest);
  const auto strong = [&](const CsrStorage& part) {
    const Array<arch::EntryMask> masks(context, part.rows);
    const Array<Index> lengths(context, part.rows + 1);
    const arch::StrongCouplings<W> rule{couplings(part), static_cast<float*>(largest.data),
                                        static_cast<float>(strength), masks};
    for_each(context, part.rows, arch::MarkStrong<W>{rule, lengths});
    CsrStorage pattern = CsrStorage::with_lengths(context, part.columns, lengths);
    const int lanes = context.backend() == Backend::generic ? 1 : (part.view().mean_length() <= 8 ? 2 : 8);
    for_each(context, part.rows * lanes,
             arch::ListStrong<W>{rule, pattern.view().offsets, pattern.columns_to_fill(), lanes});
    return pattern;
  };
  return {strong(a.own), a.ghost.nonzeros > 0 ? strong(a.ghost) : a.ghost};
}

Array<arch::Standing> elect_roots(const CsrStorage& graph) {
  const Context& context = graph.context;
  const Index n = graph.rows;
  const Array<arch::Ballot> ballots(context, n);
  const Array<arch::Ballot> nearby(context, n);
  Array<arch::Standing> standings(context, n);
  const arch::Election election{graph.view(), ballots, nearby, standings};
  for_each(context, n, arch::Nominate{election});
  const auto round = [&](FirstIndex* undecided) {
    for_each(context, n, arch::LookAround{election});
    for_each(context, n, arch::Decide{election, undecided});
    for_each(context, n, arch::MarkNeighbours{election});
    for_each(context, n, arch::RuleOut{election});
  };
  while (collect<FirstIndex>(context, round).found()) {
  }
  return standings;
}

}  // namespace

TwoParts strong_couplings(const TwoParts& a, const Halo* halo, const VectorView& inverse_diagonal,
                          double strength, const RowLimit& limit, const float* border) {
  const auto find = is_complex_format(a.own.format) ? find_strong<Cell> : find_strong<double>;
  return find(a, halo, inverse_diagonal, strength, limit, border);
}

Aggregates aggregates_of(const CsrStorage& graph) {
  const Context& context = graph.context;
  const Index n = graph.rows;
  const Array<arch::Standing> standings = elect_roots(graph);
  const Array<Column> of_node(context, n);
  for_each(context, n, arch::JoinRoot{{graph.view(), of_node}, standings});

  // The second step finds work only where a coupling is strong in one direction alone.
  const Array<Column> halfway(context, n);
  const Array<Index> ranks(context, n + 1);
  for_each(context, n, arch::JoinNeighbours{{graph.view(), of_node}, halfway, ranks});
  for_each(context, n, arch::JoinNeighbours{{graph.view(), halfway}, of_node, ranks});
  const Index count = arch::prefix_sums(context, ranks);
  for_each(context, n, arch::NumberAggregate{of_node, ranks, count});
  return {of_node, count};
}

CsrStorage tentative_pattern(const Context& context, const CoarseUnknowns& coarse) {
  return arch::write_rows(context, coarse.aggregates.size(), coarse.count,
                          arch::ListTentative{{}, {coarse.aggregates, coarse.count, 1, 1}})
      .pattern;
}

}  // namespace lafem::detail
