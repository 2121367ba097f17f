#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/aggregates.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/node_aggregation.hpp>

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
CsrStorage smoothed_prolongation(const TwoParts& a, TwoParts kept, const CoarseUnknowns& coarse,
                                 const std::optional<WorkVector>& mode, double largest_eigenvalue,
                                 Format values) {
  const Context& context = a.own.context;
  const arch::SmoothedBasis<W> basis{a.own.view(),
                                     kept.own.view(),
                                     a.ghost.view(),
                                     kept.ghost.view(),
                                     {coarse.aggregates, coarse.count, 1, 1},
                                     mode ? static_cast<const W*>(mode->data) : nullptr,
                                     largest_eigenvalue};
  if (Device& device = *device_of(context); device.is_host()) {
    const Activity activity(device, "amg_prolongation");
    release_temporaries(a.own);
    return generic::smoothed_prolongation(context, basis, values, [&] {
      kept.own.indices = {};
      release_temporaries(a.own);
    });
  }
  const CsrStorage p = prolongation_pattern(kept, coarse).with_values(a.own.format);
  for_each(context, p.rows, arch::SmoothProlongation<W>{p.view(), basis});
  return p.in_format(values);
}

template <class W>
std::optional<Aggregated> aggregate_unknowns(const SurveyedMatrix& level, const JacobiStep& step,
                                             const Modes& modes, double strength, Format values) {
  const SplitCsr& a = level.matrix.split();
  const TwoParts parts{a.own, a.ghost_after_own()};
  TwoParts graph =
      strong_couplings(parts, a.halo.get(), level.inverse_diagonal, strength, row_limit_of(level));
  const Aggregates aggregates = aggregates_of(graph.own);
  const Distribution ranks(a, aggregates.count, 1);
  if (!ranks.is_worthwhile) return std::nullopt;
  const CoarseUnknowns coarse(a, aggregates.of_node, 1, 1, ranks.made, ranks.owned);
  const CsrStorage p =
      smoothed_prolongation<W>(parts, std::move(graph), coarse,
                               modes.entries ? std::optional(a.with_ghosts(*modes.entries)) : std::nullopt,
                               step.largest_eigenvalue, values);
  return Aggregated{{p, coarse.numbering}, {{}, 1}};
}

}  // namespace

std::optional<Aggregated> aggregate(SurveyedMatrix& a, const JacobiStep& step, const Modes& modes,
                                    double strength, Format values) {
  if (modes.entries && (modes.nodes.size > 1 || modes.count > 1)) {
    std::optional<Aggregated> made =
        aggregate_nodes(a, step, modes.nodes, *modes.entries, modes.count, strength);
    if (made) made->prolongation.matrix = made->prolongation.matrix.in_format(values);
    return made;
  }
  const auto make = is_complex_format(values) ? aggregate_unknowns<Cell> : aggregate_unknowns<double>;
  return make(a, step, modes, strength, values);
}

}  // namespace lafem::detail
