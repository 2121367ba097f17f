#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/iterate.hpp>
#include <lafem/driver/rounding.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <limits>

namespace lafem::detail {
namespace {

/// Backward errors in roundings. The exact solution, once rounded, has up to 1, and k iterations of CG add
/// about sqrt(k) / 2. A solve aims at the first figure, and settles for the second where further steps gain
/// nothing.
constexpr double aimed_roundings = 8;
constexpr double few_roundings = 32;

/// A residual is computed exactly once its own rounding may exceed this share of it, or of the goal.
constexpr double harmless_rounding = 0.01;

/// Stands for a tolerance of zero, so that distances are finite.
constexpr double least_tolerance = 0x1p-200;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

double ratio(double norm, double reference) { return norm == 0 ? 0 : norm / reference; }

}  // namespace

double unit_for(double norm) {
  return std::ldexp(1.0, norm > 0 ? std::clamp(std::ilogb(norm), -1022, 1022) : 0);
}

/// The simplest x is the one that the filter makes of zero.
Iterate::Iterate(const System& system, const ColumnsView& room, const VectorView& callers_x,
                 const VectorView& callers_b, double tolerance)
    : x(callers_x),
      b(callers_b),
      r(room[1]),
      system_(system),
      callers_(x),
      spare_(room[0]),
      start_(room[2]),
      tolerance_(tolerance) {
  const Context& context = system.context;
  if (callers_.format != system.wide) {
    arch::copy(context, x = room[2], callers_x);
    arch::copy(context, b = room[3], callers_b);
  }
  if (system.filter.empty()) {
    references_.all = references_.equations = norm_of(context, b);
    if (system.row_weights) references_.scaled = weighted_norm_of(context, *system.row_weights, b);
  } else {
    set_simplest(spare_);
    references_ = norms_of(spare_, norm_of(context, spare_), false);
  }
  if (references_.all == 0 && !system.working->survey.not_finite.found()) set_simplest(x);
  else apply_filter(context, system.filter, x, Form::sol);

  const double x_norm = norm_of(context, x);
  now_ = first_ = system.constraints().any() ? norms_of(x, x_norm, false) : measure(x, x_norm);
  if (system.constraints().any() && is_finite(first_residual())) impose_constraints();
}

void Iterate::set_simplest(const VectorView& v) const {
  arch::fill(system_.context, v, Factor::of(0));
  apply_filter(system_.context, system_.filter, v, Form::sol);
}

/// The equations' right-hand side is what is left once the prescribed values have been moved into it.
void Iterate::impose_constraints() {
  const auto imposed = [&] {
    system_.constraints().impose(system_.users_entries(), spare_, b);
    return norm_of(system_.context, spare_);
  };
  set_simplest(spare_);
  now_ = norms_of(spare_, imposed(), true);
  references_.equations = now_.equations;
  references_.scaled = now_.scaled;
  if (first_.x_norm > 0 && now_.equations > 0) {
    arch::copy(system_.context, spare_, x);
    now_ = measure(spare_, imposed());
  }
  std::swap(x, spare_);
}

void Iterate::plain_residual(const VectorView& to, const VectorView& of) const {
  system_.users_operator().multiply(system_.context, Product::residual(to, of, b));
  apply_filter(system_.context, system_.filter, to, Form::def);
}

/// A bound on what rounding x, or the products with it, does to the equations' residual.
double Iterate::rounding_in(const Measures& measures) const {
  return roundoff_of(system_.wide) * system_.largest_row_sum() * measures.x_norm;
}

/// Sets r. The norms stand when it is checked in plain double and when it is checked exactly.
Iterate::Measures Iterate::norms_of(const VectorView& v, double v_norm, bool is_reduced) const {
  const Context& context = system_.context;
  const auto norms = [&] {
    const double all = norm_of(context, r);
    const bool clears = is_reduced && system_.constraints().any();
    if (clears) system_.constraints().clear(context, r);
    return Measures{v_norm, all, clears ? norm_of(context, r) : all,
                    system_.row_weights ? weighted_norm_of(context, *system_.row_weights, r) : 0};
  };
  if (v_norm == 0 && system_.has_entries() && !system_.working->survey.not_finite.found()) {
    arch::copy(context, r, b);
    apply_filter(context, system_.filter, r, Form::def);
  } else {
    plain_residual(r, v);
  }
  const Measures plain = norms();
  const double goal = tolerance_ * std::min(references_.all, references_.equations);
  if (!system_.has_entries() || !(rounding_in(plain) > harmless_rounding * std::max(plain.equations, goal)))
    return plain;

  // Here the residual's own rounding matters, and corrections would learn to cancel it, not the error. So
  // they get the exact residual.
  const SplitBlocks& a = system_.users_entries();
  arch::exact_residual(context, r, a.view(), v, b, a.ghosts_of(v));
  apply_filter(context, system_.filter, r, Form::def);
  const Measures exact = norms();
  return {v_norm, std::max(plain.all, exact.all), std::max(plain.equations, exact.equations), exact.scaled};
}

Iterate::Measures Iterate::measure(const VectorView& v, double v_norm) const {
  Measures measures = norms_of(v, v_norm, true);
  if (!system_.has_entries()) {  // the norm of the scaled residual is all that shows its floor
    const double floor = few_roundings * roundoff_of(system_.format) * v_norm;
    if (measures.scaled * std::abs(system_.scale) <= floor) measures.scaled = 0;
  } else if (distance_of(measures) > 1 && measures.equations <= few_roundings * rounding_in(measures)) {
    measures.backward_error = backward_error_of(system_, r, v, v_norm, b);
    measures.floor = residual_floor(system_, v);
  }
  return measures;
}

double Iterate::relative(const Measures& measures) const {
  if (!is_finite(references_.all) || !is_finite(measures.all) || !is_finite(measures.x_norm))
    return not_a_number;
  return references_.all == 0 ? 0 : measures.all / references_.all;
}

/// What large rows can hide in the residual of all. Scaling moves a relative residual by no more than the
/// rows' spread, so with this allowance rows of like size never ask for more.
double Iterate::hidden_error(const Measures& measures) const {
  return std::max(ratio(measures.equations, references_.equations),
                  ratio(measures.scaled, SurveyedMatrix::like_size * references_.scaled));
}

double Iterate::error() const {
  return references_.all == 0 ? 0 : std::max(relative_residual(), hidden_error(now_));
}

double Iterate::distance_of(const Measures& measures) const {
  if (references_.all == 0 || !is_finite(relative(measures))) return relative(measures);
  const double tolerance = std::max(tolerance_, least_tolerance);
  const double to_floor = measures.backward_error / (aimed_roundings * roundoff_of(system_.wide));
  const double to_tolerance = relative(measures) / tolerance;
  const bool is_out_of_reach = measures.floor > tolerance_ * references_.all;
  return std::max(is_out_of_reach ? std::min(to_tolerance, to_floor) : to_tolerance,
                  std::min(hidden_error(measures) / tolerance, to_floor));
}

bool Iterate::is_at_floor(Format format) const {
  return now_.backward_error <= few_roundings * roundoff_of(format);
}

void Iterate::save_start_before_writing(const VectorView& v) {
  if (v.data != callers_.data || std::exchange(is_start_overwritten_, true)) return;
  if (first_.x_norm > 0) arch::copy(system_.context, start_, callers_);
}

const VectorView& Iterate::scratch() {
  save_start_before_writing(spare_);
  return spare_;
}

Iterate::Verdict Iterate::correct(const VectorView& e, double unit, bool may_worsen) {
  const VectorView trial = scratch();
  const auto add = [&](Cell* norm) {
    run<arch::TryCorrection>(system_.context, Factor::of(unit * system_.scale), e, x, trial, norm);
  };
  const double trial_norm = device_of(system_.context)->wait_for(add).re;
  if (!(trial_norm <= largest_in(callers_.format))) return Verdict::overflowed;
  if (system_.constraints().any()) system_.constraints().impose(system_.users_entries(), trial, b);
  const Measures next = measure(trial, trial_norm);
  const bool is_better = distance_of(next) <= std::max(distance(), 1.0) || next.equations <= now_.equations ||
                         next.scaled < now_.scaled;
  if (!is_finite(next.all) || !(is_better || may_worsen)) {
    norms_of(x, now_.x_norm, true);
    return Verdict::refused;
  }
  std::swap(x, spare_);
  now_ = next;
  return Verdict::taken;
}

void Iterate::restore(const VectorView& earlier) {
  save_start_before_writing(x);
  arch::copy(system_.context, x, earlier);
  now_ = measure(x, norm_of(system_.context, x));
}

void Iterate::return_to_start() {
  const Context& context = system_.context;
  if (is_start_overwritten_ && first_.x_norm == 0) arch::fill(context, x, Factor::of(0));
  else arch::copy(context, x, is_start_overwritten_ ? start_ : callers_);
  if (callers_.format != system_.wide) apply_filter(context, system_.filter, x, Form::sol);
  now_ = norms_of(x, first_.x_norm, false);
}

void Iterate::store() {
  const Context& context = system_.context;
  arch::copy(context, callers_, x);
  if (callers_.format == system_.wide) return;
  arch::copy(context, x, callers_);
  now_ = norms_of(x, norm_of(context, x), true);
}

double Iterate::backward_error() {
  if (!system_.has_entries() || !is_finite(relative_residual())) return not_a_number;
  if (now_.backward_error == HUGE_VAL) now_.backward_error = backward_error_of(system_, r, x, now_.x_norm, b);
  return now_.backward_error;
}

}  // namespace lafem::detail
