#include <lafem/driver/driver.hpp>
#include <lafem/driver/verdict.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

Timer started(const Context& context) {
  context.synchronize();
  return {};
}

/// In the order of their addresses, each need only be compared with the furthest that came before.
void check_disjoint(const std::vector<VectorView>& x, const std::vector<VectorView>& b) {
  struct Stretch {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool is_of_x;
  };
  std::vector<Stretch> stretches;
  for (const auto* list : {&x, &b}) {
    for (const VectorView& v : *list) {
      const auto begin = reinterpret_cast<std::uintptr_t>(v.data);
      if (v.size > 0) stretches.push_back({begin, begin + v.bytes(), list == &x});
    }
  }
  std::ranges::sort(stretches, {}, &Stretch::begin);
  std::uintptr_t end_of_x = 0;
  std::uintptr_t end_of_b = 0;
  for (const auto& [begin, end, is_of_x] : stretches) {
    if (begin < (is_of_x ? end_of_b : end_of_x)) fail("solve: x overlaps b");
    if (is_of_x && begin < end_of_x) fail("solve: two vectors of X overlap");
    std::uintptr_t& furthest = is_of_x ? end_of_x : end_of_b;
    furthest = std::max(furthest, end);
  }
}

}  // namespace

Driver::Driver(const std::shared_ptr<const Operator>& a, SolveOptions options)
    : timer_(started(a->context)), options_(std::move(options)), system_(a, options_) {
  set_up();
}

Executor& Driver::executor() {
  if (!executor_) executor_ = std::make_unique<Executor>(system_, options_);
  return *executor_;
}

void Driver::set_up() {
  room_ = {context(), system_.size, system_.wide, Iterate::room_for(system_)};
  first_notes_.clear();
  executor().set_up(first_notes_);
  context().synchronize();
  setup_seconds_ = timer_.seconds();
}

void Driver::refresh(const std::shared_ptr<const Operator>& a, const AnyOperator* preconditioner_matrix) {
  timer_ = started(a->context);
  if (preconditioner_matrix != nullptr) {
    check_preconditioner_matrix(*a, *preconditioner_matrix);
    options_.preconditioner_matrix = *preconditioner_matrix;
  }
  executor().forget_values();
  std::unique_ptr<Executor> kept = std::move(executor_);
  if (!system_.refresh(a, options_)) {
    kept = nullptr;
    system_ = {a, options_};
  }
  if (kept && kept->refresh()) executor_ = std::move(kept);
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
  if (system_.is_renumbered()) return solve_renumbered({x}, {b})[0];
  SolveResult result;
  improve(x, b, result);
  return result;
}

std::vector<SolveResult> Driver::solve(const VectorList& x, const VectorList& b) {
  const std::size_t count = x.vectors.size();
  if (b.vectors.size() != count) fail("solve: X has {} vectors and B has {}", count, b.vectors.size());
  for (std::size_t j = 0; j < count; ++j) check_vectors(x.vectors[j], b.vectors[j]);
  check_disjoint(x.vectors, b.vectors);
  return system_.is_renumbered() && count > 0 ? solve_renumbered(x.vectors, b.vectors)
                                              : solve_all(x.vectors, b.vectors);
}

std::vector<SolveResult> Driver::solve_renumbered(const std::vector<VectorView>& x,
                                                  const std::vector<VectorView>& b) {
  const Timer timer = started(context());
  const auto count = static_cast<int>(x.size());
  const WorkColumns own_x(context(), system_.size, x[0].format, count);
  const WorkColumns own_b(context(), system_.size, x[0].format, count);
  const UsersOrder& order = system_.users_order;
  for (int j = 0; j < count; ++j) {
    UsersOrder::gather(context(), own_x[j], x[j], order.rows);
    UsersOrder::gather(context(), own_b[j], b[j], order.rows);
  }
  std::vector<SolveResult> results(1);
  if (count == 1) improve(own_x, own_b, results[0]);
  else results = solve_all(own_x.list(context()).vectors, own_b.list(context()).vectors);
  for (int j = 0; j < count; ++j) UsersOrder::gather(context(), x[j], own_x[j], order.places);
  context().synchronize();
  for (const double seconds = timer.seconds(); SolveResult & result : results)
    result.solve_seconds = seconds - (result.setup_seconds - setup_seconds_);
  return results;
}

std::vector<SolveResult> Driver::solve_all(const std::vector<VectorView>& x,
                                           const std::vector<VectorView>& b) {
  const std::size_t count = x.size();
  const Timer timer = started(context());
  std::vector<SolveResult> results(count);
  if (Attempt* const attempt = executor().attempt()) attempt->improve_together({room_, x, b, results});
  for (std::size_t j = 0; j < count; ++j) improve(x[j], b[j], results[j]);
  double changing_seconds = 0;
  for (const SolveResult& result : results) changing_seconds += result.setup_seconds - setup_seconds_;
  for (const double seconds = timer.seconds(); SolveResult & result : results) {
    result.setup_seconds = setup_seconds_ + changing_seconds;
    result.solve_seconds = seconds - changing_seconds;
  }
  return results;
}

/// Goes on from the iterations that the result has.
void Driver::improve(const VectorView& x, const VectorView& b, SolveResult& result) {
  const ProfileRange range(*device_of(context()), "solve");
  const Timer timer = started(context());
  result.notes = first_notes_;
  const Executor::Position first = executor().position();
  Iterate iterate(system_, room_, x, b, options_.tolerance);
  if (result.history.empty()) result.history.push_back(iterate.first_residual());

  const std::optional<Attempt::Outcome> outcome =
      blame_input(system_, iterate, x, result) ? std::nullopt : converge(iterate, result);
  describe(result);
  if (outcome) {
    give_verdict(system_, iterate, *outcome, executor().report(), options_.expect_singular, result);
  } else {
    iterate.return_to_start();
    iterate.store();
    result.relative_residual = iterate.relative_residual();
    result.backward_error = iterate.backward_error();
  }
  add_notes(result);
  context().synchronize();
  result.solve_seconds = timer.seconds() - result.setup_seconds;
  result.setup_seconds += setup_seconds_;
  if (!result.solved()) executor().return_to(first);
}

/// Returns nothing if no plan could be set up, and then the result says why.
std::optional<Attempt::Outcome> Driver::converge(Iterate& iterate, SolveResult& result) {
  Executor& plans = executor();
  const bool is_on_way_to_floor =
      result.iterations > 0 && plans.attempt() != nullptr && plans.attempt()->goes_to_floor();
  if (iterate.has_converged() && !is_on_way_to_floor)
    return Attempt::Outcome{Attempt::End::converged, arch::Stop::reached_target};

  const auto as_set_up = [&](const auto& work) {
    const Timer timer;
    const bool goes_on = work();
    result.setup_seconds += timer.seconds();
    return goes_on;
  };
  while (plans.attempt() != nullptr || as_set_up([&] { return plans.set_up(result.notes) != nullptr; })) {
    const Attempt::Outcome outcome = plans.run(iterate, result);
    const bool has_ended = outcome.end == Attempt::End::converged || outcome.end == Attempt::End::rounding ||
                           outcome.end == Attempt::End::iteration_limit;
    if (has_ended || !as_set_up([&] { return plans.remedy(outcome, result); })) return outcome;
  }
  if (const std::optional<Unusable>& fault = plans.fault()) blame_set_up(*fault, result);
  return std::nullopt;
}

/// Adds what the set-up has to say, and names the options that went unused.
void Driver::add_notes(SolveResult& result) {
  const SetupReport& report = executor().report();
  std::ranges::copy(report.notes, std::back_inserter(result.notes));
  if (!report.null_pivots.empty() && system_.has_separate_preconditioner_matrix())
    result.notes.push_back(
        row_text(report.null_pivots[0], "has a null pivot, so the preconditioning matrix is singular"));
  if (const auto note = unused_options_note(options_, result.preconditioner)) result.notes.push_back(*note);
  if (executor().has_local_null_vectors() && !options_.gradient)
    result.notes.emplace_back(advice_on_edge_elements);
  if (!result.solved() && !executor().refusal().empty()) result.message += "; " + executor().refusal();
}

void Driver::describe(SolveResult& result) {
  result.method = executor().plan().method;
  result.preconditioner = executor().plan().preconditioner;
  result.precision = executor().precision();
  result.levels = executor().report().levels;
}

}  // namespace lafem::detail
