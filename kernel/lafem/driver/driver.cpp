#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/block_solve.hpp>
#include <lafem/driver/diagnosis.hpp>
#include <lafem/driver/driver.hpp>
#include <lafem/driver/option_checks.hpp>
#include <lafem/driver/workplace.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/timer.hpp>

#include <cmath>
#include <limits>

namespace lafem::detail {
namespace {

using End = Attempt::End;

/// Iterations without a new least residual, where something else can be tried, or no solution exists.
constexpr Index short_patience = 200;

Timer started(const Context& context) {
  context.synchronize();
  return {};
}

}  // namespace

Driver::Driver(const std::shared_ptr<const Operator>& a, SolveOptions options)
    : timer_(started(a->context)), options_(std::move(options)), system_(a, options_) {
  start_over();
  end_set_up();
}

void Driver::end_set_up() {
  context().synchronize();
  setup_seconds_ = timer_.seconds();
}

void Driver::start_over() {
  attempt_.reset();
  hierarchy_.reset();
  hierarchy_is_stale_ = false;
  plans_ = plans_for(system_, options_);
  choice_ = {};
  first_notes_.clear();
  set_up(first_notes_);
  room_ = {context(), system_.size, system_.wide, system_.format == system_.wide ? 2 : 4};
}

void Driver::refresh(const std::shared_ptr<const Operator>& a) {
  timer_ = started(a->context);
  attempt_.reset();
  const bool is_alike = system_.refresh(a);
  if (!is_alike) system_ = System(a, options_);
  if (is_alike && hierarchy_ && !has_bad_rows(system_) && plans_for(system_, options_) == plans_) {
    hierarchy_->refresh();
    hierarchy_is_stale_ = true;
    choice_ = {choice_.plan};
    first_notes_.clear();
    set_up(first_notes_);
  } else {
    start_over();
  }
  end_set_up();
}

void Driver::set_limits(double tolerance, Index max_iterations) {
  const SolveOptions limits{.tolerance = tolerance, .max_iterations = max_iterations};
  check_numbers(limits);
  check_agreement(context(), limits);
  options_.tolerance = tolerance;
  options_.max_iterations = max_iterations;
}

/// Sets up the present plan, or the first after it that the matrix allows.
void Driver::set_up(std::vector<std::string>& notes) {
  const ProfileRange range(*device_of(context()), "solver set-up");
  attempt_.reset();
  for (; system_.rows.total() > 0 && !has_bad_rows(system_); choice_ = {choice_.plan + 1}) {
    const Plan& plan = plans_[choice_.plan];
    if (choice_.precision == Precision::mixed)
      choice_.precision = first_precision(system_, options_, plan, notes);
    if (plan.preconditioner != Preconditioner::multigrid) hierarchy_.reset();
    try {
      attempt_.emplace(system_, options_, plan, Narrowness{choice_.precision, choice_.follows_options},
                       hierarchy_);
      return;
    } catch (const Unusable& fault) {
      unusable_ = fault;
      if (choice_.plan + 1 == plans_.size()) return;
      notes.push_back(fmt::format("{} cannot be used: {}", plan.text(), row_text(fault.row, fault.fault)));
    }
  }
}

void Driver::check_vectors(const VectorView& x, const VectorView& b) const {
  if (x.size != system_.size || b.size != system_.size)
    fail("solve: the matrix is {0} x {0}, but x has {1} entries and b has {2}", system_.size, x.size, b.size);
  if (overlap(x, b)) fail("solve: x overlaps b");
}

SolveResult Driver::solve(const VectorView& x, const VectorView& b) {
  check_vectors(x, b);
  SolveResult result;
  improve(x, b, result);
  return result;
}

std::vector<SolveResult> Driver::solve(const VectorList& x, const VectorList& b) {
  const std::size_t count = x.vectors.size();
  if (b.vectors.size() != count) fail("solve: X has {} vectors and B has {}", count, b.vectors.size());
  for (std::size_t k = 0; k < count * count; ++k) {
    check_vectors(x.vectors[k % count], b.vectors[k / count]);
    if (k % count != k / count && overlap(x.vectors[k % count], x.vectors[k / count]))
      fail("solve: two vectors of X overlap");
  }
  const Timer timer = started(context());
  std::vector<SolveResult> results(count);
  if (attempt_ && plans_[choice_.plan].method == Method::cg)
    solve_in_blocks(system_, options_, *attempt_, room_, x.vectors, b.vectors, results);
  for (std::size_t j = 0; j < count; ++j) improve(x.vectors[j], b.vectors[j], results[j]);
  for (const double seconds = timer.seconds(); SolveResult & result : results) result.solve_seconds = seconds;
  return results;
}

/// Goes on from the iterations that the result has.
void Driver::improve(const VectorView& x, const VectorView& b, SolveResult& result) {
  const ProfileRange range(*device_of(context()), "solve");
  const Timer timer = started(context());
  result.notes = first_notes_;
  const Choice first = choice_;
  Workplace place(system_, room_, x, b, options_.tolerance);
  result.relative_residual = place.relative_residual();
  if (result.history.empty()) result.history.push_back(result.relative_residual);

  if (!(result.relative_residual <= options_.tolerance) && !blame_input(system_, x, b, result)) {
    if (!attempt_) set_up(result.notes);
    converge(place.iterate, result);
  }
  if (result.iterations > 0 || result.converged()) result.relative_residual = place.finish();
  describe(result);
  if (result.converged() && !(result.relative_residual <= options_.tolerance))
    explain(system_, {End::rounding, {}}, false, result);
  result.solve_seconds = timer.seconds() - result.setup_seconds;
  result.setup_seconds += setup_seconds_;
  if (!result.converged() && (choice_.plan != first.plan || choice_.precision != first.precision)) {
    attempt_.reset();
    choice_ = first;
  }
}

void Driver::converge(Iterate& iterate, SolveResult& result) {
  const bool hopeless = is_inconsistent(system_, iterate, options_.tolerance);
  while (attempt_) {
    const bool is_last = choice_.plan + 1 == plans_.size() && !hierarchy_is_stale_;
    const bool may_wait = is_last && !hopeless && !attempt_->is_narrow();
    const Index patience = may_wait
                               ? (system_.hermitian ? larger<Index>(2000, 2 * system_.rows.total()) : 1000)
                               : short_patience;
    const Attempt::Outcome outcome = iterating(context(), [&, &attempt = *attempt_] {
      return attempt.converge(iterate, patience, plans_.size() == 1 && !attempt.is_narrow(), result);
    });
    result.relative_residual = iterate.residual_norm / iterate.reference;
    if (outcome.end == End::converged) return;
    const Timer timer;
    describe(result);
    if (hopeless || !step_up(outcome, result)) return explain(system_, outcome, hopeless, result);
    set_up(result.notes);
    result.setup_seconds += timer.seconds();
  }
  if (unusable_)
    blame_row(result, unusable_->status, unusable_->row, unusable_->fault + "; try the preconditioner ilu");
}

/// Chooses what to try next, if anything can help.
bool Driver::step_up(const Attempt::Outcome& outcome, SolveResult& result) {
  const auto note = [&](const std::string& change) {
    result.notes.push_back(
        fmt::format("after {} iterations, {}: {}", result.iterations, change, cause_of(outcome)));
    attempt_.reset();
    if (system_.working) system_.working->matrix.forget_copies();
    return true;
  };
  const bool smooths = hierarchy_ || plans_[choice_.plan].preconditioner == Preconditioner::chebyshev;
  if (outcome.stop == arch::Stop::indefinite && smooths &&
      (hierarchy_ ? hierarchy_->distrust_estimates() : system_.working->distrust_estimate()))
    return note("weakened the smoother");
  const bool has_narrow_levels =
      choice_.follows_options && hierarchy_ &&
      (!options_.multigrid.precisions.empty() ||
       cycle_precision(system_, options_, plans_[choice_.plan], choice_.precision) != choice_.precision);
  if (outcome.end == End::too_narrow || (outcome.end == End::failed && has_narrow_levels)) {
    const Precision before = choice_.precision;
    choice_.precision =
        before == Precision::single || before == Precision::full ? Precision::full : Precision::single;
    choice_.follows_options = false;
    return note(fmt::format("stepped up {}to {} precision",
                            before == Precision::full ? "" : fmt::format("from {} ", to_string(before)),
                            to_string(choice_.precision)));
  }
  if (outcome.end != End::failed) return false;
  if (hierarchy_ && std::exchange(hierarchy_is_stale_, false)) {
    attempt_.reset();
    hierarchy_.reset();
    return note("built the multigrid levels anew");
  }
  if (choice_.plan + 1 == plans_.size()) return false;
  choice_ = {choice_.plan + 1};
  return note(
      fmt::format("changed from {} to {}", plans_[choice_.plan - 1].text(), plans_[choice_.plan].text()));
}

void Driver::describe(SolveResult& result) const {
  result.method = plans_[choice_.plan].method;
  result.preconditioner = plans_[choice_.plan].preconditioner;
  result.precision = choice_.precision == Precision::mixed ? Precision::full : choice_.precision;
  if (result.preconditioner != Preconditioner::multigrid) result.levels.clear();
  if (hierarchy_ && attempt_) result.levels = hierarchy_->summary(attempt_->level_precisions());
}

}  // namespace lafem::detail
