#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/iterate.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lafem::detail {

double unit_for(double norm) {
  return std::ldexp(1.0, norm > 0 ? std::clamp(std::ilogb(norm), -1022, 1022) : 0);
}

/// Residuals are relative to that of the simplest x that the filter allows, which with no filter is zero.
Iterate::Iterate(const System& system, const ColumnsView& room, const VectorView& callers_x,
                 const VectorView& callers_b, double tolerance)
    : x(callers_x),
      b(callers_b),
      r(room[1]),
      system_(system),
      callers_(x),
      spare_(room[0]),
      tolerance_(tolerance) {
  const Context& context = system.context;
  if (callers_.format != system.wide) {
    arch::copy(context, x = room[2], callers_x);
    arch::copy(context, b = room[3], callers_b);
  }
  const auto simplest = [&](const VectorView& v) {
    arch::fill(context, v, Factor::of(0));
    apply_filter(context, system.filter, v, Form::sol);
  };
  if (system.filter.empty()) {
    reference = norm_of(context, b);
  } else {
    simplest(spare_);
    reference =
        system.true_residual(r, spare_, norm_of(context, spare_), b, std::numeric_limits<double>::max());
  }
  if (reference == 0 && !system.working->survey.not_finite.found()) simplest(x);
  else apply_filter(context, system.filter, x, Form::sol);
  measure();
}

void Iterate::measure() {
  x_norm = norm_of(system_.context, x);
  residual_norm = system_.true_residual(r, x, x_norm, b, goal());
}

double Iterate::relative_residual() const {
  if (!is_finite(reference) || !is_finite(residual_norm) || !is_finite(x_norm))
    return std::numeric_limits<double>::quiet_NaN();
  return reference == 0 ? 0 : residual_norm / reference;
}

Iterate::Verdict Iterate::correct(const VectorView& e, double unit, double most) {
  const auto add = [&](Cell* norm) {
    run<arch::TryCorrection>(system_.context, Factor::of(unit * system_.scale), e, x, spare_, norm);
  };
  const double new_x_norm = device_of(system_.context)->wait_for(add).re;
  if (!(new_x_norm <= largest_in(callers_.format))) return Verdict::overflowed;
  const double norm = system_.true_residual(r, spare_, new_x_norm, b, goal());
  if (!is_finite(norm) || norm > most) {
    system_.true_residual(r, x, x_norm, b, goal());
    return Verdict::refused;
  }
  std::swap(x, spare_);
  x_norm = new_x_norm;
  residual_norm = norm;
  return Verdict::taken;
}

void Iterate::restore(const VectorView& earlier) {
  arch::copy(system_.context, x, earlier);
  measure();
}

double Iterate::finish() {
  arch::copy(system_.context, callers_, x);
  if (callers_.format != system_.wide) restore(callers_);
  system_.context.synchronize();
  return relative_residual();
}

}  // namespace lafem::detail
