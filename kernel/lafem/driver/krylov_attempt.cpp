// A Krylov method on corrections, in passes. After each the true residual is computed in double precision,
// and CG goes on from it with its direction kept (residual replacement: van der Vorst and Ye, 2000).
#include <lafem/arch/component.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/driver/block_solve.hpp>
#include <lafem/driver/rounding.hpp>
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

/// A replaced residual that changes by no more than so many times its floor shows the rounding of x, and not
/// that of a narrow format.
constexpr double floor_scatter = 8;

/// Below this share of the residual that they were scaled for, narrow vectors near their underflow.
constexpr double least_resumable = 0x1p-40;

/// A null vector that an iteration has found is too rough to tell a smaller share of the residual along it.
constexpr double least_inconsistency = 1e-6;

/// Convection leaves a split flow with some outlying eigenvalues, which GMRES has to find anew after each
/// restart. In a cavity at Re = 200 it took 161 iterations with restarts after 50, and 90 without.
constexpr int restart_for_flows = 120;

/// An attempt ends after so many passes in a row that gain nothing. With its direction kept, CG's residual
/// may rise for a while.
constexpr int fruitless_resumed_passes = 20;
constexpr int fruitless_fresh_passes = 3;

/// Says when a pass ends. In a narrow format that is once the residual has fallen by a factor, which follows
/// what rounding was seen to take. In double precision only penalty rows make a pass inexact.
class ReplacementSchedule {
 public:
  ReplacementSchedule(bool narrow, double penalty_coupling)
      : fall_(narrow ? first_fall : margin * penalty_coupling) {}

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

 private:
  static constexpr double first_fall = 0.01;     // 20 roundings of Half
  static constexpr double steepest_fall = 1e-4;  // 1000 roundings of float, in which the vectors are
  static constexpr double gentlest_fall = 0.1;   // shorter passes would spend their time on true residuals
  static constexpr double margin = 16;           // a replaced residual then changes by 6%, which CG bears

  double fall_;
  double iterations_per_e_ = 0;
};

/// Counts the passes in a row that have gained nothing.
class Gains {
 public:
  Gains(double norm, double distance) : least_norm_(norm), least_distance_(distance) {}

  /// A pass gains if it brings the method's norm, or the distance to the end, below this share of the least.
  int count_fruitless(double norm, double distance, double worthwhile) {
    fruitless_ =
        norm < worthwhile * least_norm_ || distance < worthwhile * least_distance_ ? 0 : fruitless_ + 1;
    least_norm_ = std::min(least_norm_, norm);
    least_distance_ = std::min(least_distance_, distance);
    return fruitless_;
  }

 private:
  double least_norm_;
  double least_distance_;
  int fruitless_ = 0;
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
        weights_(weighs_rows(system, plan.method) ? system.row_weights : std::nullopt),
        m_(filtered(for_vectors(m, system.vectors(precisions.method)), system.filter)),
        a_(system.product(precisions.method)),
        krylov_(method(precisions.basis)) {
    record();
  }

  Outcome converge(Iterate& it, const Limits& limits, SolveResult& result) override;

  void improve_together(const Batch& batch) override {
    if (plan_.method != Method::cg) return;
    solve_by_block_cg(system_, options_, batch, narrow_, [&](int count) -> BlockCg& {
      return block_methods_.try_emplace(count, a_, m_, count).first->second;
    });
  }

  bool is_narrow() const override { return narrow_; }

 private:
  /// What carries over from one pass to the next.
  struct Course {
    ReplacementSchedule schedule;
    Gains gains;
    double aim;  ///< the share of what the iterate still needs that the estimate aims at
    double unit = 1;
    bool resumes = false;
  };

  /// One pass, with its residuals in units.
  struct Pass {
    double start;
    double target;
    arch::Progress end;
    Stop stop;
  };

  Pass run_pass(const Iterate& it, const Limits& limits, Course& course, SolveResult& result) const;
  std::optional<Outcome> apply(const Pass& pass, Iterate& it, const Limits& limits, Course& course) const;
  std::optional<Outcome> adapt(const Pass& pass, const Iterate& it, bool was_taken, Course& course) const;

  void look_for_null_vector(const VectorView& v, const Iterate& it, Outcome& outcome) const {
    const Context& context = system_.context;
    outcome.null_vector_peak = null_vector_peak(system_, v);
    outcome.is_inconsistent =
        outcome.null_vector_peak >= 0 && system_.hermitian &&
        magnitude(dot_of(context, v, it.r)) / norm_of(context, v) >
            std::max(least_inconsistency * it.now().equations, it.tolerance() * it.references().equations);
  }

  std::unique_ptr<Krylov> method(Precision basis) const {
    std::shared_ptr<const Operator> a = a_;
    Inverse m = m_;
    if (weights_) {
      const WorkVector inverses(system_.context, system_.size, system_.wide);
      run<arch::ComponentInverse>(system_.context, Factor::of(1), *weights_, inverses);
      a = row_weighted(a, *weights_);
      m = column_weighted(m, inverses);
    }
    switch (plan_.method) {
      case Method::pipelined_cg: return make_pipelined_cg(a, m);
      case Method::cocg: return make_cocg(a, m);
      case Method::minres: return make_minres(a, m);
      case Method::bicgstab: return make_bicgstab(a, m);
      case Method::gmres: return make_gmres(a, m, restart(), basis_format(basis, m->format));
      default: return make_cg(a, m);
    }
  }

  int restart() const {
    const bool is_flow = plan_.preconditioner == Preconditioner::field_split && !system_.hermitian;
    return is_flow && options_.restart == SolveOptions{}.restart ? restart_for_flows : options_.restart;
  }

  /// Returns the norm of the residual that the method sees.
  double norm_in(const Iterate& it) const { return weights_ ? it.now().scaled : it.now().equations; }

  bool can_resume() const {
    return krylov_->can_resume() && options_.correction == Correction::reliable_updates;
  }

  /// Parts and operators of the user's allocate on their first call.
  bool needs_warm_up() const {
    return plan_.preconditioner == Preconditioner::user ||
           plan_.preconditioner == Preconditioner::field_split ||
           plan_.preconditioner == Preconditioner::auxiliary_space || !system_.has_entries() ||
           !system_.preconditioner_matrix().has_entries() || !options_.multigrid.operators.empty();
  }

  void record() {
    if (needs_warm_up()) krylov_->warm_up();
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
  std::optional<WorkVector> weights_;  // of the rows, if the method minimises a scaled residual
  Inverse m_;
  std::shared_ptr<const Operator> a_;
  std::unique_ptr<Krylov> krylov_;
  Index recorded_at_ = 0;
  std::map<int, BlockCg> block_methods_;
};

Attempt::Outcome KrylovAttempt::converge(Iterate& it, const Limits& limits, SolveResult& result) {
  if (needs_warm_up() && recorded_at_ != PartOperator::changes()) record();
  Course course{
      {narrow_, system_.constraints().coupling}, {norm_in(it), it.distance()}, narrow_ ? narrow_aim : 1};
  while (result.iterations < options_.max_iterations) {
    if (norm_in(it) == 0) return {End::rounding, Stop::reached_target};  // what is left is in the other rows
    std::optional<Outcome> outcome = apply(run_pass(it, limits, course, result), it, limits, course);
    if (!outcome) continue;
    // Where no x fits b, the corrections grow along a null vector until they fail or rounding stops them.
    if (system_.has_entries() && (outcome->end == End::rounding || outcome->end == End::failed))
      look_for_null_vector(outcome->end == End::rounding ? it.x : krylov_->solution(), it, *outcome);
    return *outcome;
  }
  return {End::iteration_limit, Stop::iteration_limit};
}

/// Solves for a correction, afresh or with the direction kept.
KrylovAttempt::Pass KrylovAttempt::run_pass(const Iterate& it, const Limits& limits, Course& course,
                                            SolveResult& result) const {
  if (!course.resumes) {
    course.unit = unit_for(norm_in(it));
    const Queue queue = Queue::own_kernels(*device_of(system_.context));
    if (weights_) run<arch::Weigh>(queue, Factor::of(1 / course.unit), *weights_, it.r, krylov_->residual());
    else arch::scale(queue, krylov_->residual(), it.r, Factor::of(1 / course.unit));
  }
  const double start = norm_in(it) / course.unit;
  const double target = start * std::max(course.aim / it.distance(), greatest_gain);
  const Index left = options_.max_iterations - result.iterations;
  const Index limit = course.resumes && narrow_ && plan_.preconditioner == Preconditioner::multigrid
                          ? std::min(left, course.schedule.allowance())
                          : left;
  const auto watch = [&, to_error = it.error() / start](double squares) {
    record_iteration(system_, options_, std::sqrt(squares) * to_error, result);
    return !limits.is_too_slow();
  };
  const arch::Progress end =
      krylov_->run({start * start, target * target, abs2(course.schedule.fall()), limit, limits.patience},
                   course.resumes, watch);
  if (!course.resumes) course.schedule.time_fresh_pass(end.iterations, std::sqrt(end.peak / end.squares()));
  const auto stop = static_cast<Stop>(end.stop);
  return {start, target, end, stop == Stop::iteration_limit && limit < left ? Stop::restart : stop};
}

/// Applies the correction, and lets the true residual decide. Returns nothing if another pass is to follow.
std::optional<Attempt::Outcome> KrylovAttempt::apply(const Pass& pass, Iterate& it, const Limits& limits,
                                                     Course& course) const {
  const Stop stop = pass.stop;
  const bool went_well = stop == Stop::reached_target || stop == Stop::restart;
  const bool may_worsen = stop == Stop::iteration_limit ||
                          (stop == Stop::abandoned && needs_symmetry(plan_.method)) ||
                          (went_well ? can_resume() : limits.keeps_latest);
  const Iterate::Verdict verdict = it.correct(krylov_->solution(), course.unit, may_worsen);
  if (it.is_finished()) return Outcome{it.has_converged() ? End::converged : End::rounding, stop};

  const End failure = narrow_ ? End::too_narrow : End::failed;
  if (verdict == Iterate::Verdict::overflowed) return Outcome{failure, Stop::not_finite};
  if (stop == Stop::iteration_limit) return Outcome{End::iteration_limit, stop};
  std::optional<Outcome> outcome = Outcome{stop == Stop::abandoned ? End::too_slow : failure, stop};
  if (went_well) outcome = adapt(pass, it, verdict == Iterate::Verdict::taken, course);
  if (outcome && it.is_at_floor(system_.wide)) return Outcome{End::rounding, stop};
  return outcome;
}

/// Compares the true residual with the estimate, to see what rounding took and whether another pass can help.
std::optional<Attempt::Outcome> KrylovAttempt::adapt(const Pass& pass, const Iterate& it, bool was_taken,
                                                     Course& course) const {
  const double estimate = std::sqrt(pass.end.squares());
  const double truth = norm_in(it) / course.unit;
  const bool claimed = pass.stop == Stop::reached_target;
  const double error = can_resume() ? replace_residual(it, course.unit) : (truth > 2 * estimate ? truth : 0);
  const bool is_of_rounded_x = error * course.unit <= floor_scatter * it.now().floor;
  const double lost = error / (can_resume() ? std::sqrt(pass.end.peak) : pass.start);
  if (narrow_ && !is_of_rounded_x && !course.schedule.adapt(lost))
    return Outcome{End::too_narrow, pass.stop, lost};
  course.resumes = can_resume() && was_taken && claimed && error < estimate && truth > least_resumable;

  const int tolerated = course.resumes ? fruitless_resumed_passes : (was_taken ? fruitless_fresh_passes : 1);
  if (course.gains.count_fruitless(norm_in(it), it.distance(), claimed ? 0.9 : 0.99) >= tolerated) {
    const bool blames_rounding = claimed && !system_.has_entries();  // else the backward error would tell
    return Outcome{narrow_ ? End::too_narrow : (blames_rounding ? End::rounding : End::failed),
                   claimed ? pass.stop : Stop::no_progress};
  }
  // Where the measure that decides keeps lagging behind the method's own, the next pass aims as much further.
  if (claimed && estimate <= pass.target)
    course.aim = course.aim > cautious_aim ? cautious_aim : course.aim / std::min(it.distance(), 1e4);
  return std::nullopt;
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
