#include <lafem/analysis/symmetry.hpp>
#include <lafem/arch/analysis/row_tasks.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/container/columns.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/solver/measure.hpp>

namespace lafem::detail {

/// For real random vectors u and v, u^T A v is v^T A u if A is symmetric, and its conjugate if A is
/// Hermitian.
Symmetries symmetry_of(const Operator& a, const std::optional<WorkVector>& scales, double noise,
                       const Filter& filter) {
  const Context& context = a.context;
  const Format wide = wide_format(a.format);
  const WorkColumns probes(context, a.rows, wide, 2);
  const WorkColumns images(context, a.rows, wide, 2);
  for (int j = 0; j < 2; ++j) {
    const VectorView real_probe{(is_complex_format(wide) ? images : probes)[j].data, a.rows, Format::float64};
    arch::fill_random(context, real_probe, j + 1);
    if (scales) run<arch::Weigh>(context, Factor::of(1), *scales, real_probe, real_probe);
    if (is_complex_format(wide)) arch::copy(context, probes[j], real_probe);
    apply_filter(context, filter, probes[j], Form::cor);
  }
  a.multiply(context, product_of(images, probes));
  const Cell forth = dot_of(context, probes[0], images[1]);
  const Cell back = dot_of(context, probes[1], images[0]);

  // Both are sums of terms with random signs, so their own size is about that of an image's norm.
  if (scales) arch::copy(context, probes[0], *scales);
  const double bound =
      noise * (scales ? weighted_norm_of(context, probes[0], images[0]) : norm_of(context, images[0]));
  return {magnitude(forth - back) <= bound, magnitude(forth - conj(back)) <= bound};
}

double convection_of(const SplitCsr& a) {
  constexpr Index sampled_rows = 1024;  // for a mean that is right to 0.02
  const Array<double> shares(a.context, smaller(sampled_rows, a.own.rows));
  with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
    for_each(a.context, shares.size(), arch::MeasureSkew<W>{a.own.view(), shares.size(), shares});
  });
  std::vector<double> own = shares.to_vector();
  std::erase_if(own, [](double share) { return !(share >= 0); });
  double sum = 0;
  for (const double part : all_gather(a.context, std::accumulate(own.begin(), own.end(), 0.0))) sum += part;
  return sum / double(larger<Index>(total(a.context, std::ssize(own)), 1));
}

}  // namespace lafem::detail
