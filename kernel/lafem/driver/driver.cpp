#include <lafem/driver/diagnosis.hpp>
#include <lafem/driver/driver.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// Iterations without a new least residual, where something else can be tried, or no solution exists.
constexpr Index short_patience = 200;

/// Where nothing else is left. In exact arithmetic, CG and MINRES end within n iterations.
Index long_patience(const System& system) {
  return system.hermitian ? larger<Index>(2000, 2 * system.rows.total()) : 1000;
}

Timer started(const Context& context) {
  context.synchronize();
  return {};
}

System checked_system(const std::shared_ptr<const Operator>& a, const SolveOptions& options) {
  check_options(*a, options);
  return {a, options};
}

}  // namespace

Driver::Driver(const std::shared_ptr<const Operator>& a, SolveOptions options)
    : timer_(started(a->context)), options_(std::move(options)), system_(checked_system(a, options_)) {
  set_up();
}

Ladder& Driver::ladder() {
  if (!ladder_) ladder_ = std::make_unique<Ladder>(system_, options_);
  return *ladder_;
}

void Driver::set_up() {
  room_ = {context(), system_.size, system_.wide, system_.format == system_.wide ? 2 : 4};
  first_notes_.clear();
  ladder().set_up(first_notes_);
  context().synchronize();
  setup_seconds_ = timer_.seconds();
}

void Driver::refresh(const std::shared_ptr<const Operator>& a, const AnyOperator* preconditioner_matrix) {
  timer_ = started(a->context);
  if (preconditioner_matrix != nullptr) {
    check_preconditioner_matrix(*a, *preconditioner_matrix);
    options_.preconditioner_matrix = *preconditioner_matrix;
  }
  ladder().forget_values();
  std::unique_ptr<Ladder> kept = std::move(ladder_);
  if (!system_.refresh(a, options_)) {
    kept = nullptr;
    system_ = checked_system(a, options_);
  }
  if (kept && kept->refresh()) ladder_ = std::move(kept);
  kept = nullptr;
  set_up();
}

void Driver::set_limits(double tolerance, Index max_iterations) {
  check_limits(context(), tolerance, max_iterations);
  options_.tolerance = tolerance;
  options_.max_iterations = max_iterations;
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
  if (Attempt* const attempt = ladder().attempt())
    attempt->improve_together({room_, x.vectors, b.vectors, results});
  for (std::size_t j = 0; j < count; ++j) improve(x.vectors[j], b.vectors[j], results[j]);
  for (const double seconds = timer.seconds(); SolveResult & result : results) result.solve_seconds = seconds;
  return results;
}

/// Goes on from the iterations that the result has.
void Driver::improve(const VectorView& x, const VectorView& b, SolveResult& result) {
  const ProfileRange range(*device_of(context()), "solve");
  const Timer timer = started(context());
  result.notes = first_notes_;
  const Ladder::Rung first = ladder().rung();
  Iterate iterate(system_, room_, x, b, options_.tolerance);
  result.relative_residual = iterate.relative_residual();
  if (result.history.empty()) result.history.push_back(result.relative_residual);

  const Attempt* const attempt = ladder().attempt();
  const bool is_on_way_to_floor = result.iterations > 0 && attempt != nullptr && attempt->goes_to_floor();
  if ((!(result.relative_residual <= options_.tolerance) || is_on_way_to_floor) &&
      !blame_input(system_, x, b, result))
    converge(iterate, result);
  if (result.iterations > 0 || result.converged()) result.relative_residual = iterate.finish();
  describe(result);
  if (result.converged() && !(result.relative_residual <= options_.tolerance))
    explain(system_, {Attempt::End::rounding, {}}, false, result);
  add_notes_on_set_up(system_, options_, ladder().report(), result);
  result.solve_seconds = timer.seconds() - result.setup_seconds;
  result.setup_seconds += setup_seconds_;
  if (!result.converged()) ladder().return_to(first);
}

void Driver::converge(Iterate& iterate, SolveResult& result) {
  Ladder& rungs = ladder();
  const bool hopeless = is_inconsistent(system_, iterate, options_.tolerance);
  const auto next_attempt = [&] {
    if (rungs.attempt() != nullptr) return rungs.attempt();
    const Timer timer;
    Attempt* const attempt = rungs.set_up(result.notes);
    result.setup_seconds += timer.seconds();
    return attempt;
  };
  while (Attempt* const attempt = next_attempt()) {
    const bool is_wide = !attempt->is_narrow();
    const Index patience =
        rungs.is_at_top() && is_wide && !hopeless ? long_patience(system_) : short_patience;
    const Attempt::Outcome outcome = iterating(context(), [&] {
      return attempt->converge(iterate, patience, rungs.has_one_plan() && is_wide, result);
    });
    result.relative_residual = iterate.relative_residual();
    if (outcome.end == Attempt::End::converged) return;
    describe(result);
    const std::optional<std::string> remedy = hopeless ? std::nullopt : rungs.climb(outcome);
    if (!remedy) return explain(system_, outcome, hopeless, result);
    result.notes.push_back(
        fmt::format("after {} iterations, {}: {}", result.iterations, *remedy, cause_of(outcome)));
  }
  if (const std::optional<Unusable>& fault = rungs.fault()) blame_set_up(*fault, result);
}

void Driver::describe(SolveResult& result) {
  result.method = ladder().plan().method;
  result.preconditioner = ladder().plan().preconditioner;
  result.precision = ladder().precision();
  result.levels = ladder().report().levels;
}

}  // namespace lafem::detail
