// Iterative refinement by GMRES with the factors as its preconditioner (Carson and Higham, 2017), which
// reaches double precision even where plain refinement with factors in float diverges.
//
// Each row of the residual is divided by its size |b| + |A| |x|. That makes the measure a row-wise backward
// error, which no scaling of the rows can deceive and whose floor is known: it is about one rounding.
#include <lafem/arch/copy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/driver/attempt.hpp>
#include <lafem/driver/rounding.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/solver/krylov.hpp>
#include <lafem/solver/measure.hpp>

#include <cmath>
#include <numeric>

namespace lafem::detail {
namespace {

using arch::Stop;

/// The backward error that is good enough, in roundings of x, as a root mean square over the rows. The exact
/// solution, once rounded, has about a quarter of a rounding, and a stable factorisation in double precision
/// one or two.
constexpr double floor_in_roundings = 2;

/// Factors in float cope with condition numbers of up to 100 times 2^24, for which the floor is at most this
/// relative residual. Above it, x has grown along a null vector, which only factors in double precision can
/// tell.
constexpr double highest_floor_of_float = 0x1p-22;

/// A pass or a plain step has to cut the backward error by this factor for another to follow.
constexpr double worthwhile_gain = 2;

/// Longer cycles would need more memory than they save iterations, where so few are expected.
constexpr int longest_cycle = 24;

/// The factors are read once for so many right-hand sides, which is enough for dense arithmetic to take over.
constexpr int widest_batch = 32;

class Refinement final : public Attempt {
 public:
  Refinement(const System& system, const SolveOptions& options, const Inverse& factors, Index budget)
      : system_(system), options_(options), budget_(budget), m_(filtered(factors, system.filter)) {}

  Outcome converge(Iterate& it, const Limits& /*limits*/, SolveResult& result) override {
    const double first_error = it.error();
    arch::copy(context_, start_, it.x);
    Outcome outcome = refine(it, result);
    if (outcome.end == End::rounding || outcome.end == End::failed) {  // a step of inverse iteration
      m_->apply(context_, scratch_, largest_terms(system_.working->matrix.stored(), it.x));
      outcome.null_vector_peak = null_vector_peak(system_, scratch_);
    }
    if (it.error() > first_error && !it.is_finished()) it.restore(start_);
    return outcome;
  }

  void improve_together(const Batch& batch) override {
    for (std::size_t first = 0; first + 1 < batch.x.size(); first += widest_batch) {
      std::vector<std::size_t> active(std::min<std::size_t>(widest_batch, batch.x.size() - first));
      std::iota(active.begin(), active.end(), first);
      const WorkColumns residuals(context_, system_.size, system_.wide, static_cast<int>(active.size()));
      const WorkColumns corrections(context_, system_.size, system_.wide, residuals.count);
      std::vector<double> errors(batch.x.size(), HUGE_VAL);
      std::erase_if(active, [&](std::size_t j) {
        const Iterate it(system_, batch.room, batch.x[j], batch.b[j], options_.tolerance);
        batch.results[j].history.push_back(it.first_residual());
        return !(it.distance() > 1);
      });
      while (active.size() > 1) active = step_together(batch, active, residuals, corrections, errors);
    }
  }

  bool goes_to_floor() const override { return true; }

 private:
  /// The backward error of x. It sets the weights for it, and leaves the weighted residual in `scratch_`.
  double backward_error(const Iterate& it) const {
    residual_sizes(system_, sizes_, weights_, it.x, it.now().x_norm, it.b);
    run<arch::Weigh>(context_, Factor::of(1), weights_, it.r, scratch_);
    return norm_of(context_, scratch_) / root_of_rows_;
  }

  Outcome refine(Iterate& it, SolveResult& result) {
    // The weights need an x of the right size. So the first step is a plain one, which may be all it takes.
    if (result.iterations < options_.max_iterations && (result.iterations == 0 || !it.has_converged())) {
      m_->apply(context_, scratch_, it.r);
      const Iterate::Verdict verdict = it.correct(scratch_, 1, true);
      record_iteration(system_, options_, it.error(), result);
      if (verdict != Iterate::Verdict::taken) return given_up(it, Stop::not_finite);
    }
    for (double before = HUGE_VAL; result.iterations < options_.max_iterations;) {
      const double error = backward_error(it);
      if (error <= floor_ && it.is_finished()) return at_floor(it);
      if (!(error < before / worthwhile_gain))
        return error <= floor_ || it.is_at_floor(system_.wide) ? at_floor(it)
                                                               : given_up(it, Stop::no_progress);
      before = error;
      const Stop stop = pass(it, error, result);
      if (stop == Stop::not_finite || (stop == Stop::no_progress && budget_ > 0)) return given_up(it, stop);
    }
    return {it.has_converged() ? End::converged : End::iteration_limit, Stop::iteration_limit};
  }

  /// One cycle of GMRES on the weighted rows, from the weighted residual in `scratch_`.
  Stop pass(Iterate& it, double error, SolveResult& result) {
    if (!gmres_) {
      gmres_ = make_gmres(row_weighted(system_.stored_product(), weights_), column_weighted(m_, sizes_),
                          std::min(options_.restart, longest_cycle), system_.wide);
    }
    const double unit = error * root_of_rows_;
    const double first = it.error();
    arch::scale(Queue::own_kernels(context_), gmres_->residual(), scratch_, Factor::of(1 / unit));
    const arch::Goal goal{.start = 1,
                          .target = abs2(std::min(0.5 * floor_ / error, 0.25)),
                          .fall = 0,
                          .limit = options_.max_iterations - result.iterations,
                          .patience = 3,
                          .budget = budget_};
    const arch::Progress end = gmres_->run(goal, false, [&](double squares) {
      record_iteration(system_, options_, first * std::sqrt(squares), result);
      return true;
    });
    const Iterate::Verdict verdict = it.correct(gmres_->solution(), unit, !it.has_converged());
    return verdict == Iterate::Verdict::overflowed ? Stop::not_finite : static_cast<Stop>(end.stop);
  }

  Outcome at_floor(const Iterate& it) const {
    if (it.has_converged()) return {End::converged, Stop::reached_target};
    const bool may_be_singular = budget_ > 0 && system_.format == system_.wide &&
                                 it.now().equations > highest_floor_of_float * it.references().equations;
    return {may_be_singular ? End::too_narrow : End::rounding, Stop::reached_target};
  }

  Outcome given_up(const Iterate& it, Stop stop) const {
    if (budget_ > 0) return {End::too_narrow, stop};
    return {it.has_converged() ? End::converged : End::failed, stop};
  }

  /// One plain step for each of the active right-hand sides that still gains by it. Returns those.
  std::vector<std::size_t> step_together(const Batch& batch, const std::vector<std::size_t>& active,
                                         const ColumnsView& residuals, const ColumnsView& corrections,
                                         std::vector<double>& errors) const {
    const auto iterate = [&](std::size_t j) {
      return Iterate(system_, batch.room, batch.x[j], batch.b[j], options_.tolerance);
    };
    std::vector<std::size_t> gaining;
    for (const std::size_t j : active) {
      const Iterate it = iterate(j);
      const double error = batch.results[j].iterations > 0 ? backward_error(it) : 1;
      const bool gains = error < std::exchange(errors[j], error) / worthwhile_gain;
      if (!gains || error <= floor_ || batch.results[j].iterations == options_.max_iterations) continue;
      arch::copy(context_, residuals[static_cast<int>(gaining.size())], it.r);
      gaining.push_back(j);
    }
    const auto count = static_cast<int>(gaining.size());
    if (count > 0) m_->apply(context_, {corrections, count}, {residuals, count});
    for (int k = 0; k < count; ++k) {
      Iterate it = iterate(gaining[k]);
      it.correct(corrections[k], 1, false);
      if (it.relative_residual() > it.first_residual() && !it.is_finished()) it.return_to_start();
      it.store();
      record_iteration(system_, options_, it.error(), batch.results[gaining[k]]);
    }
    return gaining;
  }

  WorkVector new_vector() const { return {context_, system_.size, system_.wide}; }

  const System& system_;
  const SolveOptions& options_;
  Index budget_;
  Inverse m_;
  Context context_ = system_.context;
  double root_of_rows_ = std::sqrt(double(system_.rows.total()));
  double floor_ = floor_in_roundings * roundoff_of(system_.wide);
  WorkVector start_ = new_vector();
  WorkVector scratch_ = new_vector();
  WorkVector sizes_ = new_vector();
  WorkVector weights_ = new_vector();  // the inverses of the sizes
  std::unique_ptr<Krylov> gmres_;
};

}  // namespace

std::unique_ptr<Attempt> make_refinement(const System& system, const SolveOptions& options,
                                         const Inverse& factors, Index budget) {
  return std::make_unique<Refinement>(system, options, factors, budget);
}

}  // namespace lafem::detail
