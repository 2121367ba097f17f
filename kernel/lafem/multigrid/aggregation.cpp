#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/aggregates.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/node_aggregation.hpp>
#include <lafem/util/host_memory.hpp>

namespace lafem::detail {

namespace {

/// The aggregates that the kept couplings of each row reach.
CsrStorage prolongation_pattern(const TwoParts& kept, const CoarseUnknowns& coarse) {
  const Context& context = kept.own.context;
  const CsrStorage tentative = tentative_pattern(context, coarse);
  const auto reached = [&](const CsrStorage& part) {
    return arch::product_pattern(context, part.view(), tentative.view());
  };
  return kept.ghost.nonzeros > 0 ? arch::united_pattern(reached(kept.own), reached(kept.ghost))
                                 : reached(kept.own);
}

template <class W>
CsrStorage smoothed_prolongation(const TwoParts& a, const TwoParts& kept, const CoarseUnknowns& coarse,
                                 const std::optional<WorkVector>& mode, double largest_eigenvalue) {
  const Context& context = a.own.context;
  // A set-up's memory peaks with the pattern, and again with the values.
  const bool is_large = context.backend() == Backend::generic && kept.own.nonzeros > 1 << 22;
  if (is_large) return_free_host_memory();
  const CsrStorage pattern = prolongation_pattern(kept, coarse);
  if (is_large) return_free_host_memory();
  CsrStorage p = arch::zeros_like(pattern, a.own.format);
  for_each(context, p.rows,
           arch::SmoothProlongation<W>{p.view(),
                                       a.own.view(),
                                       kept.own.view(),
                                       a.ghost.view(),
                                       kept.ghost.view(),
                                       {coarse.aggregates, coarse.count, 1, 1},
                                       mode ? static_cast<const W*>(mode->data) : nullptr,
                                       largest_eigenvalue});
  return p;
}

template <class W>
std::optional<Aggregated> aggregate_unknowns(const SurveyedMatrix& level, const JacobiStep& step,
                                             const Modes& modes, double strength) {
  const SplitCsr& a = level.matrix.split();
  const TwoParts parts{a.own, a.ghost_after_own()};
  const TwoParts graph =
      strong_couplings(parts, a.halo.get(), level.inverse_diagonal, strength, row_limit_of(level));
  const Aggregates aggregates = aggregates_of(graph.own);
  const Distribution ranks(a, aggregates.count, 1);
  if (!ranks.is_worthwhile) return std::nullopt;
  const CoarseUnknowns coarse(a, aggregates.of_node, 1, 1, ranks.made, ranks.owned);
  const CsrStorage p = smoothed_prolongation<W>(
      parts, graph, coarse, modes.entries ? std::optional(a.with_ghosts(*modes.entries)) : std::nullopt,
      step.largest_eigenvalue);
  return Aggregated{{p, coarse.numbering}, {{}, 1}};
}

}  // namespace

std::optional<Aggregated> aggregate(SurveyedMatrix& a, const JacobiStep& step, const Modes& modes,
                                    double strength) {
  if (modes.entries && (modes.nodes.size > 1 || modes.count > 1))
    return aggregate_nodes(a, step, modes.nodes, *modes.entries, modes.count, strength);
  return is_complex_format(a.inverse_diagonal.format) ? aggregate_unknowns<Cell>(a, step, modes, strength)
                                                      : aggregate_unknowns<double>(a, step, modes, strength);
}

}  // namespace lafem::detail
