#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/workplace.hpp>
#include <lafem/solver/measure.hpp>

#include <limits>

namespace lafem::detail {

/// Residuals are relative to that of the simplest x that the filter allows, which with no filter is zero.
Workplace::Workplace(const System& system, const ColumnsView& room, const VectorView& x, const VectorView& b,
                     double tolerance)
    : iterate{x, room[0], b, room[1], 0, largest_in(x.format), 0, 0},
      system_(system),
      callers_(x),
      tolerance_(tolerance) {
  const Context& context = system.context;
  Iterate& it = iterate;
  if (x.format != system.wide) {
    arch::copy(context, it.x = room[2], x);
    arch::copy(context, it.b = room[3], b);
  }
  const auto simplest = [&](const VectorView& v) {
    arch::fill(context, v, Factor::of(0));
    apply_filter(context, system.filter, v, Form::sol);
  };
  if (system.filter.empty()) {
    it.reference = norm_of(context, it.b);
  } else {
    simplest(it.spare);
    it.reference = system.true_residual(it.r, it.spare, norm_of(context, it.spare), it.b,
                                        std::numeric_limits<double>::max());
  }
  const bool is_sound = !system.working || !system.working->survey.not_finite.found();
  if (it.reference == 0 && is_sound) simplest(it.x);
  else apply_filter(context, system.filter, it.x, Form::sol);
  measure();
}

void Workplace::measure() {
  Iterate& it = iterate;
  it.x_norm = norm_of(system_.context, it.x);
  it.residual_norm = system_.true_residual(it.r, it.x, it.x_norm, it.b, tolerance_ * it.reference);
}

double Workplace::relative_residual() const {
  if (!is_finite(iterate.reference) || !is_finite(iterate.residual_norm) || !is_finite(iterate.x_norm))
    return std::numeric_limits<double>::quiet_NaN();
  return iterate.reference == 0 ? 0 : iterate.residual_norm / iterate.reference;
}

double Workplace::finish() {
  arch::copy(system_.context, callers_, iterate.x);
  if (callers_.format != system_.wide) {
    arch::copy(system_.context, iterate.x, callers_);
    measure();
  }
  system_.context.synchronize();
  return relative_residual();
}

}  // namespace lafem::detail
