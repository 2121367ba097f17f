#include <lafem/multigrid/thinning.hpp>

namespace lafem::detail {

Thinning::Thinning(const SplitCsr& a, Rule rule, double share) : rule_(rule), own_{a.own}, ghost_{a.ghost} {
  const Context& context = a.own.context;
  const Array<double> thresholds(context, a.own.rows);
  for_each(context, a.own.rows, arch::FindThreshold{a.view(), rule, share, thresholds});
  const auto kept = [&](const CsrStorage& part, bool keeps_diagonal) {
    return arch::write_rows(context, part.rows, part.columns,
                            arch::ListAboveThreshold{{}, part.view(), rule, keeps_diagonal, thresholds},
                            part.nonzeros);
  };
  own_ = kept(a.own, rule != Rule::truncation);
  if (a.ghost.nonzeros > 0) ghost_ = kept(a.ghost, false);
}

SplitCsr Thinning::operator()(const SplitCsr& a) const {
  SplitCsr thin{a.context, a.rows, own_.gather(a.own.values, a.own.format),
                ghost_.gather(a.ghost.values, a.own.format), a.halo};
  if (rule_ != Rule::strong_couplings)
    for_each(a.own.context, a.own.rows, arch::RestoreRowSum{thin.view(), a.view(), rule_});
  return thin;
}

}  // namespace lafem::detail
