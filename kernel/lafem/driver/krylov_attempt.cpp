// A Krylov method on corrections, in passes. After each the true residual is computed in double precision,
// and CG in a narrow format goes on from it with its direction kept (residual replacement: van der Vorst and
// Ye, 2000).
#include <lafem/arch/scale.hpp>
#include <lafem/driver/block_solve.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/solver/krylov.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

using arch::Stop;

/// One correction cannot gain more than this in double precision; beyond it the estimate is fiction.
constexpr double greatest_gain = 0x1p-52;

/// The shares of the tolerance that the estimate aims at: in a narrow format, and once rounding has spoilt a
/// claim.
constexpr double narrow_aim = 0.95;
constexpr double cautious_aim = 0.5;

/// Below this share of the residual that they were scaled for, narrow vectors near their underflow.
constexpr double least_resumable = 0x1p-40;

/// Says when a pass ends. In a narrow format that is once the residual has fallen by a factor, which follows
/// what rounding was seen to take.
class ReplacementSchedule {
 public:
  ReplacementSchedule(bool narrow, double first_norm) : fall_(narrow ? first_fall : 0), best_(first_norm) {}

  double fall() const { return fall_; }

  /// A pass lost this share of its first residual to rounding. The next is to end while its residual is still
  /// well above that error. Returns false if so much was lost that a pass could gain next to nothing.
  bool adapt(double lost) {
    fall_ = std::clamp(margin * lost, steepest_fall, gentlest_fall);
    return lost < 0.3 * gentlest_fall;
  }

  /// A kept direction can jam CG. Multigrid converges evenly, so there it shows as a pass that takes a third
  /// longer than a fresh one would.
  void time_fresh_pass(Index iterations, double gain) {
    iterations_per_e_ = gain > 2 ? double(iterations) / std::log(gain) : 0;
  }
  Index allowance() const {
    return iterations_per_e_ > 0 ? 3 + std::lround(-1.3 * iterations_per_e_ * std::log(fall_)) : INT32_MAX;
  }

  /// Returns false once so many passes in a row have not brought the norm below this share of the best.
  bool gains(double norm, double worthwhile, int tolerated) {
    fruitless_ = norm < worthwhile * best_ ? 0 : fruitless_ + 1;
    best_ = std::min(best_, norm);
    return fruitless_ < tolerated;
  }

 private:
  static constexpr double first_fall = 0.01;     // 20 roundings of Half
  static constexpr double steepest_fall = 1e-4;  // 1000 roundings of float, in which the vectors are
  static constexpr double gentlest_fall = 0.1;   // shorter passes would spend their time on true residuals
  static constexpr double margin = 16;           // a replaced residual then changes by 6%, which CG bears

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

class KrylovAttempt final : public Attempt {
 public:
  KrylovAttempt(const System& system, const SolveOptions& options, const Plan& plan,
                const Precisions& precisions, const Inverse& m)
      : system_(system),
        options_(options),
        plan_(plan),
        narrow_(precisions.method != Precision::full ||
                (plan.method == Method::gmres && basis_format(precisions.basis, system.wide) != system.wide)),
        m_(filtered(for_vectors(m, system.vectors(precisions.method)), system.filter)),
        a_(system.product(precisions.method)),
        krylov_(method(precisions.basis)) {
    record();
  }

  Outcome converge(Iterate& it, Index patience, bool keeps_latest, SolveResult& result) override;

  void improve_together(const Batch& batch) override {
    if (plan_.method != Method::cg) return;
    solve_by_block_cg(system_, options_, batch, narrow_, [&](int count) -> BlockCg& {
      return block_methods_.try_emplace(count, a_, m_, count).first->second;
    });
  }

  bool is_narrow() const override { return narrow_; }

 private:
  std::unique_ptr<Krylov> method(Precision basis) const {
    switch (plan_.method) {
      case Method::pipelined_cg: return make_pipelined_cg(a_, m_);
      case Method::minres: return make_minres(a_, m_);
      case Method::bicgstab: return make_bicgstab(a_, m_);
      case Method::gmres: return make_gmres(a_, m_, options_.restart, basis_format(basis, m_->format));
      default: return make_cg(a_, m_);
    }
  }

  bool calls_users_operators() const {
    return plan_.preconditioner == Preconditioner::user || !system_.has_entries() ||
           !system_.preconditioner_matrix().has_entries() || !options_.multigrid.operators.empty();
  }

  void record() {
    if (calls_users_operators()) krylov_->warm_up();
    krylov_->record();
    recorded_at_ = PartOperator::changes();
  }

  /// Gives the method the true residual in place of its own, and returns the norm of the change.
  double replace_residual(const Iterate& it, double unit) const {
    const auto replace = [&](Cell* change) {
      run<arch::ReplaceResidual>(system_.context, Factor::of(1 / unit), it.r, krylov_->residual(), change);
    };
    return std::sqrt(device_of(system_.context)->wait_for(replace).re);
  }

  const System& system_;
  const SolveOptions& options_;
  Plan plan_;
  bool narrow_;
  Inverse m_;
  std::shared_ptr<const Operator> a_;
  std::unique_ptr<Krylov> krylov_;
  Index recorded_at_ = 0;
  std::map<int, BlockCg> block_methods_;
};

Attempt::Outcome KrylovAttempt::converge(Iterate& it, Index patience, bool keeps_latest,
                                         SolveResult& result) {
  if (calls_users_operators() && recorded_at_ != PartOperator::changes()) record();
  const bool reliable =
      narrow_ && krylov_->can_resume() && options_.correction == Correction::reliable_updates;
  double aim = narrow_ ? narrow_aim * it.goal() : it.goal();
  double unit = 1;
  ReplacementSchedule schedule(narrow_, it.residual_norm);
  const auto watch = [&](double squares) {
    record_iteration(system_, options_, std::sqrt(squares) * (unit / it.reference), result);
  };

  for (bool resume = false; result.iterations < options_.max_iterations;) {
    // One pass: solve for a correction, afresh or with the direction kept.
    if (!resume) {
      unit = unit_for(it.residual_norm);
      arch::scale(Queue::own_kernels(*device_of(system_.context)), krylov_->residual(), it.r,
                  Factor::of(1 / unit));
    }
    const double start = it.residual_norm / unit;
    const Index left = options_.max_iterations - result.iterations;
    const Index limit = resume && plan_.preconditioner == Preconditioner::multigrid
                            ? std::min(left, schedule.allowance())
                            : left;
    const arch::Progress end = krylov_->run({start * start, abs2(std::max(aim / unit, greatest_gain * start)),
                                             abs2(schedule.fall()), limit, patience},
                                            resume, watch);
    if (!resume) schedule.time_fresh_pass(end.iterations, std::sqrt(end.peak / end.squares()));
    Stop stop = static_cast<Stop>(end.stop) == Stop::iteration_limit && limit < left
                    ? Stop::restart
                    : static_cast<Stop>(end.stop);

    // Apply it, and let the true residual decide.
    const bool went_well =
        stop == Stop::reached_target || stop == Stop::restart || stop == Stop::iteration_limit;
    const bool keeps_worse = stop == Stop::iteration_limit || (went_well ? reliable : keeps_latest);
    const Iterate::Verdict verdict =
        it.correct(krylov_->solution(), unit, keeps_worse ? HUGE_VAL : it.residual_norm);
    if (it.has_converged()) return {End::converged, stop};
    if (verdict == Iterate::Verdict::overflowed) stop = Stop::not_finite;
    if (!went_well || stop == Stop::not_finite) return {narrow_ ? End::too_narrow : End::failed, stop};
    if (stop == Stop::iteration_limit) break;

    // Compare that with the estimate, to see what rounding took and whether another pass can help.
    const bool taken = verdict == Iterate::Verdict::taken;
    const double estimate = std::sqrt(end.squares());
    const double truth = it.residual_norm / unit;
    const bool claimed = stop == Stop::reached_target;
    if (narrow_) {
      const double error = reliable ? replace_residual(it, unit) : (truth > 2 * estimate ? truth : 0);
      const double lost = error / (reliable ? std::sqrt(end.peak) : start);
      if (!schedule.adapt(lost)) return {End::too_narrow, stop, lost};
      resume = reliable && taken && claimed && error < estimate && truth > least_resumable;
    }
    const double worthwhile = claimed ? 0.9 : 0.99;
    const int fruitless_passes = resume ? 20 : (taken ? 3 : 1);
    if (!schedule.gains(it.residual_norm, worthwhile, fruitless_passes))
      return {narrow_ ? End::too_narrow : (claimed ? End::rounding : End::failed),
              claimed ? stop : Stop::no_progress};
    if (claimed && estimate * unit <= aim) aim = cautious_aim * it.goal();
  }
  return {End::iteration_limit, Stop::iteration_limit};
}

}  // namespace

void record_iteration(const System& system, const SolveOptions& options, double estimate,
                      SolveResult& result) {
  result.history.push_back(estimate);
  ++result.iterations;
  if (options.progress) call_user(system.context, [&] { options.progress(result.iterations, estimate); });
}

std::unique_ptr<Attempt> make_krylov_attempt(const System& system, const SolveOptions& options,
                                             const Plan& plan, const Precisions& precisions,
                                             const Inverse& m) {
  return std::make_unique<KrylovAttempt>(system, options, plan, precisions, m);
}

}  // namespace lafem::detail
