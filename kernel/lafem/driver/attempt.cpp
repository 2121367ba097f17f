#include <lafem/arch/copy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/driver/attempt.hpp>
#include <lafem/driver/preconditioners.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

using arch::Stop;

/// One correction cannot gain more than this in double precision; beyond it the estimate is fiction.
constexpr double greatest_gain = 0x1p-52;

/// Of the tolerance: what the estimate aims at in a narrow format, and after rounding has once spoilt a
/// claim.
constexpr double narrow_aim = 0.95;
constexpr double cautious_aim = 0.5;

/// Below this share of the residual that they were scaled for, narrow vectors near their underflow.
constexpr double least_resumable = 0x1p-40;

/// Watches the passes of one attempt. In a narrow format a pass ends once the residual has fallen by a
/// factor, which follows what rounding was seen to take.
class Pace {
 public:
  Pace(bool narrow, double first_norm) : fall_(narrow ? 0.01 : 0), best_(first_norm) {}

  double fall() const { return fall_; }

  /// False if so much was lost that the format is too narrow.
  bool adapt(double lost) {
    fall_ = std::clamp(16 * lost, 1e-4, 0.1);
    return lost < 0.03;
  }

  /// A kept direction can jam CG. Multigrid converges evenly, so there it shows as a pass that takes much
  /// longer than a fresh one would.
  void time_fresh_pass(Index iterations, double gain) {
    iterations_per_e_ = gain > 2 ? double(iterations) / std::log(gain) : 0;
  }
  Index allowance() const {
    return iterations_per_e_ > 0 ? 3 + std::lround(-1.3 * iterations_per_e_ * std::log(fall_)) : INT32_MAX;
  }

  /// False once several passes in a row have gained next to nothing.
  bool gains(double norm, double worthwhile, int tolerated) {
    fruitless_ = norm < worthwhile * best_ ? 0 : fruitless_ + 1;
    best_ = std::min(best_, norm);
    return fruitless_ < tolerated;
  }

 private:
  double fall_;
  double best_;
  int fruitless_ = 0;
  double iterations_per_e_ = 0;
};

Format basis_format(Precision basis, Format vectors) {
  if (basis == Precision::mixed || basis == Precision::full) return vectors;
  if (basis == Precision::fixed16 && is_complex_format(vectors)) return Format::complex_fixed16;
  return values_in(basis, wide_format(vectors));
}

}  // namespace

double unit_for(double norm) {
  return std::ldexp(1.0, norm > 0 ? std::clamp(std::ilogb(norm), -1022, 1022) : 0);
}

Attempt::Attempt(const System& system, const SolveOptions& options, const Plan& plan, Narrowness narrowness,
                 std::optional<Hierarchy>& hierarchy)
    : system_(system),
      options_(options),
      plan_(plan),
      precision_(narrowness.precision),
      levels_{narrowness.follows_options ? cycle_precision(system, options, plan, precision_) : precision_,
              narrowness.follows_options ? options.multigrid.precisions : std::vector<Precision>{}},
      basis_(narrowness.follows_options ? options.basis : Precision::mixed),
      narrow_(precision_ != Precision::full ||
              (plan.method == Method::gmres && basis_format(basis_, system.wide) != system.wide)) {
  const Inverse m = make_preconditioner(system, options, plan, precision_, levels_, hierarchy);
  m_ = filtered(for_vectors(m, system.vectors(precision_)), system.filter);
  a_ = system.product(precision_);
  krylov_ = method();
  krylov_->record();
}

std::unique_ptr<Krylov> Attempt::method() const {
  switch (plan_.method) {
    case Method::pipelined_cg: return make_pipelined_cg(a_, m_);
    case Method::minres: return make_minres(a_, m_);
    case Method::bicgstab: return make_bicgstab(a_, m_);
    case Method::gmres: return make_gmres(a_, m_, options_.restart, basis_format(basis_, m_->format));
    default: return make_cg(a_, m_);
  }
}

BlockCg& Attempt::block_cg(int count) {
  return block_methods_.try_emplace(count, a_, m_, count).first->second;
}

Attempt::Correcting Attempt::take_correction(Iterate& it, double unit, bool keeps_worse) const {
  const double aim = options_.tolerance * it.reference;
  const double x_norm = device_of(system_.context)
                            ->wait_for([&](Cell* norm) {
                              run<arch::TryCorrection>(system_.context, Factor::of(unit * system_.scale),
                                                       krylov_->solution(), it.x, it.spare, norm);
                            })
                            .re;
  if (!(x_norm <= it.largest)) return Correcting::overflowed;
  const double norm = system_.true_residual(it.r, it.spare, x_norm, it.b, aim);
  if (!is_finite(norm) || (norm > it.residual_norm && !keeps_worse)) {
    system_.true_residual(it.r, it.x, it.x_norm, it.b, aim);
    return Correcting::refused;
  }
  std::swap(it.x, it.spare);
  it.x_norm = x_norm;
  it.residual_norm = norm;
  return Correcting::taken;
}

Attempt::Outcome Attempt::converge(Iterate& it, Index patience, bool keeps_latest, SolveResult& result) {
  const Context& context = system_.context;
  const bool reliable =
      narrow_ && krylov_->can_resume() && options_.correction == Correction::reliable_updates;
  const double goal = options_.tolerance * it.reference;
  double aim = narrow_ ? narrow_aim * goal : goal;
  double unit = 1;
  Pace pace(narrow_, it.residual_norm);
  const auto watch = [&](double squares) {
    result.history.push_back(std::sqrt(squares) * (unit / it.reference));
    ++result.iterations;
    if (options_.progress)
      call_user(context, [&] { options_.progress(result.iterations, result.history.back()); });
  };

  for (bool resume = false; result.iterations < options_.max_iterations;) {
    // One pass: solve for a correction, afresh or with the direction kept.
    if (!resume) {
      unit = unit_for(it.residual_norm);
      arch::scale(Queue::own_kernels(*device_of(context)), krylov_->residual(), it.r, Factor::of(1 / unit));
    }
    const double start = it.residual_norm / unit;
    const Index left = options_.max_iterations - result.iterations;
    const Index limit =
        resume && plan_.preconditioner == Preconditioner::multigrid ? std::min(left, pace.allowance()) : left;
    const arch::Progress end = krylov_->run({start * start, abs2(std::max(aim / unit, greatest_gain * start)),
                                             abs2(pace.fall()), limit, patience},
                                            resume, watch);
    if (!resume) pace.time_fresh_pass(end.iterations, std::sqrt(end.peak / end.squares()));
    Stop stop = static_cast<Stop>(end.stop) == Stop::iteration_limit && limit < left
                    ? Stop::restart
                    : static_cast<Stop>(end.stop);

    // Apply it, and let the true residual decide.
    const bool went_well =
        stop == Stop::reached_target || stop == Stop::restart || stop == Stop::iteration_limit;
    const Correcting fate =
        take_correction(it, unit, stop == Stop::iteration_limit || (went_well ? reliable : keeps_latest));
    if (it.residual_norm <= goal) return {End::converged, stop};
    if (fate == Correcting::overflowed) stop = Stop::not_finite;
    if (!went_well || stop == Stop::not_finite) return {narrow_ ? End::too_narrow : End::failed, stop};
    if (stop == Stop::iteration_limit) break;

    // Compare that with the estimate, to see what rounding took and whether another pass can help.
    const bool taken = fate == Correcting::taken;
    const double estimate = std::sqrt(end.squares());
    const double truth = it.residual_norm / unit;
    const bool claimed = stop == Stop::reached_target;
    if (narrow_) {
      const auto replace = [&](Cell* change) {
        run<arch::ReplaceResidual>(context, Factor::of(1 / unit), it.r, krylov_->residual(), change);
      };
      const double error =
          reliable ? std::sqrt(device_of(context)->wait_for(replace).re) : (truth > 2 * estimate ? truth : 0);
      const double lost = error / (reliable ? std::sqrt(end.peak) : start);
      if (!pace.adapt(lost)) return {End::too_narrow, stop, lost};
      resume = reliable && taken && claimed && error < estimate && truth > least_resumable;
    }
    const double worthwhile = claimed ? 0.9 : 0.99;
    const int fruitless_passes = resume ? 20 : (taken ? 3 : 1);
    if (!pace.gains(it.residual_norm, worthwhile, fruitless_passes))
      return {narrow_ ? End::too_narrow : (claimed ? End::rounding : End::failed),
              claimed ? stop : Stop::no_progress};
    if (claimed && estimate * unit <= aim) aim = cautious_aim * goal;
  }
  return {End::iteration_limit, Stop::iteration_limit};
}

}  // namespace lafem::detail
