#include <lafem/arch/analysis/residual_tasks.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/rounding.hpp>
#include <lafem/solver/measure.hpp>

#include <cmath>

namespace lafem::detail {
namespace {

/// Each entry of |x| is raised by this share of a typical one. Else a row whose unknowns vanish
/// would ask for more than any solver gives (Arioli, Demmel and Duff, 1989).
constexpr double least_share_of_x = 0x1p-8;

/// A factorisation finds a null vector v with an A v of up to so many roundings of the rows' largest terms.
constexpr double null_image = 256;

/// The energy v^H A v of a null vector is only the entries' rounding errors, and those mostly cancel. That
/// tells it from the softest mode of a beam that is 1000 times as long as thick, where A v alone would not.
constexpr double null_energy = 2;

/// The error of a vector enters its energy squared, so that test lets the image be as large as this.
constexpr double rough_null_image = 1e-4;

template <class W>
arch::Terms<W> terms_of(const SplitBlocks& a, const VectorView& x) {
  return {a.view(), static_cast<const W*>(x.data), static_cast<const W*>(a.ghosts_of(x))};
}

template <class W>
arch::SizeOfResidual<W> sizing(const System& system, const VectorView& x, double x_norm,
                               const VectorView& b) {
  return {terms_of<W>(system.users_entries(), x), static_cast<const W*>(b.data),
          least_share_of_x * x_norm / std::sqrt(double(system.rows.total()))};
}

}  // namespace

void residual_sizes(const System& system, const VectorView& sizes, const VectorView& inverses,
                    const VectorView& x, double x_norm, const VectorView& b) {
  with_type(WideTypes{}, system.wide, [&]<class W>(W) {
    arch::SizeOfResidual<W> task = sizing<W>(system, x, x_norm, b);
    task.sizes = static_cast<W*>(sizes.data);
    task.inverses = static_cast<W*>(inverses.data);
    for_each(system.context, system.size, task);
  });
}

double backward_error_of(const System& system, const VectorView& r, const VectorView& x, double x_norm,
                         const VectorView& b) {
  const auto own = collect<arch::UpperBound>(system.context, [&](arch::UpperBound* error) {
    with_type(WideTypes{}, system.wide, [&]<class W>(W) {
      arch::SizeOfResidual<W> task = sizing<W>(system, x, x_norm, b);
      task.r = static_cast<const W*>(r.data);
      task.backward_error = error;
      for_each(system.context, system.size, task);
    });
  });
  return std::ranges::max(all_gather(system.context, own.value()));
}

WorkVector largest_terms(const SplitBlocks& a, const VectorView& x) {
  WorkVector terms(a.context, x.size, x.format);
  with_type(WideTypes{}, x.format, [&]<class W>(W) {
    for_each(a.context, x.size, arch::LargestTerm<W>{terms_of<W>(a, x), static_cast<W*>(terms.data)});
  });
  return terms;
}

double residual_floor(const System& system, const VectorView& x) {
  return 0.5 * roundoff_of(system.wide) * norm_of(system.context, largest_terms(system.users_entries(), x));
}

Index null_vector_peak(const System& system, const VectorView& v) {
  const Context& context = system.context;
  const WorkVector unit(context, system.size, system.wide);
  arch::copy(context, unit, v);
  system.constraints().clear(context, unit);
  apply_filter(context, system.filter, unit, Form::cor);
  const Cell peak = peak_of(context, unit);
  if (!is_finite(peak.re) || !is_finite(1 / peak.re)) return -1;
  arch::scale(Queue::own_kernels(context), unit, unit, Factor::of(1 / peak.re));

  const SplitBlocks& a = system.working->matrix.stored();
  const WorkVector image(context, system.size, system.wide);
  product_with(a)->multiply(context, {image, unit});
  apply_filter(context, system.filter, image, Form::def);
  const WorkVector terms = largest_terms(a, unit);
  const auto size_of = [&](const VectorView& y) {
    return system.row_weights ? weighted_norm_of(context, *system.row_weights, y) : norm_of(context, y);
  };
  const double roundoff = roundoff_of(system.wide);
  const bool is_null = system.hermitian && system.facts.one_sign
                           ? size_of(image) <= rough_null_image * size_of(terms) &&
                                 magnitude(dot_of(context, unit, image)) <=
                                     null_energy * roundoff * dot_of(context, unit, terms).re
                           : size_of(image) <= null_image * roundoff * size_of(terms);
  return is_null ? static_cast<Index>(peak.im) : -1;
}

}  // namespace lafem::detail
