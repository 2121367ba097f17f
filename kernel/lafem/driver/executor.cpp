#include <lafem/driver/executor.hpp>
#include <lafem/driver/rounding.hpp>
#include <lafem/driver/setups.hpp>
#include <lafem/driver/users_setup.hpp>
#include <lafem/driver/verdict.hpp>
#include <lafem/solver/option_traits.hpp>
#include <lafem/util/fail.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lafem::detail {

namespace {

/// Iterations without a new least residual, where something else can be tried, or no solution may exist.
constexpr Index short_patience = 200;

/// Where nothing better can be tried, the patience is at least this for a Hermitian matrix, and this for
/// others.
constexpr Index hermitian_patience = 2000;
constexpr Index general_patience = 1000;

/// A rate shows only after some iterations, and once they have cost this share of the other plan.
constexpr std::size_t least_telling_iterations = 8;
constexpr double trial_share = 0.2;

/// Krylov methods speed up as they go, so the work that is left counts for so many times less.
constexpr double optimism = 1.5;

/// So little memory is not worth asking for.
constexpr double trifling_bytes = 0x1p26;

}  // namespace

Attempt* Executor::set_up(Notes& notes) {
  if (attempt_ || system_.rows.total() == 0 || has_bad_rows(system_)) return attempt_.get();
  const ProfileRange range(*device_of(system_.context), "solver set-up");
  for (;; position_ = {position_.plan + 1}) {
    const bool is_last = position_.plan + 1 == plans_.size();
    if (is_direct() && !situation_.can_factor) continue;
    try {
      together(system_.context, [&] { make_attempt(notes); });
      fault_.reset();
      return attempt_.get();
    } catch (const Unusable& fault) {
      fault_ = {fault.status, system_.preconditioner_matrix().id_of(fault.row), fault.fault};
      if (is_last) return nullptr;
      notes.push_back(
          fmt::format("{} cannot be used: {}", plan().text(), row_text(fault_->row, fault.fault)));
    } catch (const ResourceError& error) {
      if (is_last && !refusal_.empty()) fail<ResourceError>("{}; and {}", refusal_, error.what());
      if (is_last) throw;
      refuse(plan(), error.what(), notes);
    } catch (const DeviceError& error) {  // the direct solver lacks its library
      if (is_last || !is_direct()) throw;
      refuse(plan(), error.what(), notes);
    }
  }
}

void Executor::refuse(const Plan& plan, const std::string& reason, Notes& notes) {
  notes.push_back(fmt::format("{} cannot be used: {}", plan.text(), reason));
  if (plan.preconditioner == Preconditioner::direct) refusal_ = reason;
  system_.announce(notes.back());
}

/// A set-up that cannot fit would else end only when it has filled the memory.
void Executor::require_room() const {
  const double needed = estimate_of(plan(), situation_).least_bytes / situation_.ranks;
  if (needed < trifling_bytes) return;
  const auto available = double(system_.context.available_memory());
  if (needed > available)
    fail<ResourceError>("{} needs at least {}, and {}", plan().text(), byte_text(needed),
                        system_.context.available_memory_text());
}

/// Multigrid's levels serve any method. Other set-ups are cheap, or have only one plan.
void Executor::make_setup() {
  const Preconditioner kind = plan().preconditioner;
  const bool shares_levels = kind == Preconditioner::multigrid && set_up_for_.preconditioner == kind;
  if (setup_ && (set_up_for_ == plan() || shares_levels)) return;
  setup_ = nullptr;
  set_up_for_ = plan();
  most_iterations_ = 0;
  has_stale_levels_ = false;

  require_room();

  if (is_direct() && rival_) setup_ = std::move(rival_);
  else setup_ = make_setup_for(system_, options_, plan());
}

void Executor::make_attempt(Notes& notes) {
  report_ = {};
  if (!position_.precisions) position_.precisions = first_precisions(system_, options_, plan(), notes);
  Precisions& precisions = *position_.precisions;
  const bool is_of_the_matrix = !system_.has_separate_preconditioner_matrix();
  if (!is_of_the_matrix) system_.preconditioner_matrix().require_sound_rows("preconditioning matrix");
  if (!is_direct()) system_.announce(fmt::format("setting up {}", plan().text()));
  make_setup();
  auto* const direct = dynamic_cast<DirectSetup*>(setup_.get());
  if (direct != nullptr) direct->expect_iteration();
  const Inverse m = setup_->inverse(precisions.preconditioner);
  report_ = setup_->report();
  for (Index& row : report_.null_pivots) row = system_.preconditioner_matrix().id_of(row);
  report_.row_of_free_field = system_.preconditioner_matrix().id_of(report_.row_of_free_field);
  if (direct != nullptr) precisions.preconditioner = {direct->cost().precision};
  attempt_ = direct != nullptr && is_of_the_matrix && plan().method == Method::gmres
                 ? make_refinement(system_, options_, m, direct->iterations_worth_stepping_up())
                 : make_krylov_attempt(system_, options_, plan(), precisions, m);
}

void Executor::forget_values() {
  attempt_ = nullptr;
  rival_ = nullptr;
  situation_.factors.reset();
}

/// The direct solver's analysis holds for one precision, so that stays.
bool Executor::refresh() {
  if (!setup_ || fault_ || has_bad_rows(system_) || has_bad_rows(system_.preconditioner_matrix()))
    return false;
  Situation now = system_.situation(options_);
  now.extent = situation_.extent;
  now.softness = situation_.softness;
  now.has_local_null_vectors = situation_.has_local_null_vectors;
  const std::vector<Plan> plans = choose(now, options_).plans;
  const auto is_present = [&](const Plan& other) {
    return other.method == plan().method && other.preconditioner == plan().preconditioner;
  };
  if (std::ranges::none_of(plans, is_present)) return false;
  setup_->refresh();
  has_stale_levels_ = has_cycles(set_up_for_.preconditioner);
  if (!is_direct()) position_.precisions.reset();
  return true;
}

Estimate Executor::own_estimate() const {
  Estimate estimate = estimate_of(plan(), situation_);
  estimate.iterations = std::max(estimate.iterations, double(most_iterations_));
  return estimate;
}

/// In exact arithmetic CG and MINRES end within n iterations, however their residual goes on the way.
Index Executor::patience() const {
  const bool is_last = position_.plan + 1 == plans_.size() && !has_stale_levels_;
  const bool is_sure = needs_symmetry(plan().method) && system_.hermitian &&
                       plan().preconditioner != Preconditioner::user && !has_stale_levels_;
  if (attempt_->is_narrow() || system_.facts.is_known_singular()) return short_patience;
  if (is_last || is_sure)
    return system_.hermitian ? larger(hermitian_patience, 2 * system_.rows.total()) : general_patience;
  return larger(short_patience, std::lround(2 * own_estimate().iterations));
}

/// Returns the time of a solve with new levels, or else with the cheapest plan that is left. It moves that
/// plan up to be the next.
double Executor::rival_seconds() {
  const auto seconds = [&](const Plan& other) { return estimate_of(other, situation_).seconds(); };
  if (has_stale_levels_) return own_estimate().seconds();
  const auto next = plans_.begin() + static_cast<Index>(position_.plan) + 1;
  if (next == plans_.end()) return HUGE_VAL;
  const auto cheapest = std::ranges::min_element(next, plans_.end(), {}, seconds);
  std::rotate(next, cheapest, cheapest + 1);
  return seconds(*next);
}

bool Executor::is_too_slow(std::span<const double> history, double goal) {
  const Estimate own = own_estimate();
  const double rival = rival_seconds();
  const double spent = double(history.size()) * own.iteration;
  if (spent < std::max(trial_share * rival, std::min(own.iterations * own.iteration, rival))) return false;
  seconds_left_ = iterations_left(history, goal) * own.iteration / optimism;
  return seconds_left_ > rival;
}

Attempt::Outcome Executor::run(Iterate& iterate, SolveResult& result) {
  const std::size_t first = result.history.size();
  const double goal = std::max(iterate.tolerance(), roundoff_of(system_.wide));
  std::size_t next_look = least_telling_iterations;
  const auto watch = [&] {
    const auto history = std::span<const double>(result.history).subspan(first);
    if (history.size() < next_look) return false;
    next_look += next_look / least_telling_iterations;
    return is_too_slow(history, goal);
  };
  const Attempt::Limits limits{patience(), plans_.size() == 1 && !attempt_->is_narrow(), watch};
  const Attempt::Outcome outcome =
      iterating(system_.context, [&] { return attempt_->converge(iterate, limits, result); });
  if (iterate.is_finished() && !has_stale_levels_)
    most_iterations_ = std::max(most_iterations_, result.history.size() - first);
  return outcome;
}

/// Sharpens the direct solver's estimate for as long as that solver seems the cheaper: first by the mesh's
/// extent, and then by its analysis.
void Executor::look_closer_at_factors(Notes& notes) {
  const auto is_wanted = [&] {
    return seconds_left_ > rival_seconds() && !has_stale_levels_ &&
           plans_[position_.plan + 1].preconditioner == Preconditioner::direct;
  };
  if (is_wanted() && !situation_.extent) system_.look_closer(situation_);
  if (!is_wanted() || situation_.factors) return;
  const Plan& other = plans_[position_.plan + 1];
  const auto give_up = [&](const Error& error) {
    rival_ = nullptr;
    situation_.can_factor = false;
    refuse(other, error.what(), notes);
  };
  try {
    together(system_.context, [&] {
      const ScaledMatrix& a = system_.preconditioner_matrix();
      Notes unsaid;
      rival_ = std::make_unique<DirectSetup>(a.working, a, options_.direct);
      rival_->expect_iteration();
      situation_.factors =
          rival_->analyse(first_precisions(system_, options_, other, unsaid).preconditioner.usual);
      rival_->check_memory();
    });
  } catch (const ResourceError& error) {
    give_up(error);
  } catch (const DeviceError& error) {
    give_up(error);
  }
}

bool Executor::remedy(const Attempt::Outcome& outcome, SolveResult& result) {
  if (outcome.is_inconsistent) return false;
  if (outcome.end == Attempt::End::too_slow) {
    look_closer_at_factors(result.notes);
    if (seconds_left_ <= rival_seconds()) return true;
  }
  const std::optional<std::string> change = remedy_for(outcome);
  if (!change) return false;
  result.notes.push_back(
      fmt::format("after {} iterations, {}: {}", result.iterations, *change, cause_of(outcome)));
  attempt_ = nullptr;
  system_.working->matrix.forget_copies();
  system_.preconditioner_matrix().working->matrix.forget_copies();
  return true;
}

std::optional<std::string> Executor::remedy_for(const Attempt::Outcome& outcome) {
  auto* const users = dynamic_cast<UsersSetup*>(setup_.get());
  if (outcome.stop == arch::Stop::indefinite) {
    if (users != nullptr && users->turn_sign()) return "turned the preconditioner's sign";
    if (setup_->distrust_estimates()) return "weakened the smoother";
  }
  if (outcome.end == Attempt::End::too_narrow || outcome.end == Attempt::End::failed) {
    if (auto change = step_up(outcome.end == Attempt::End::too_narrow)) return change;
    if (users != nullptr && users->widen_parts()) return "stepped the preconditioner up to double precision";
  } else if (outcome.end != Attempt::End::too_slow) {
    return std::nullopt;
  }
  if (std::exchange(has_stale_levels_, false)) {
    attempt_ = nullptr;
    setup_ = nullptr;
    return "built the multigrid levels anew";
  }
  return next_plan();
}

std::optional<std::string> Executor::step_up(bool method_is_too_narrow) {
  if (!position_.precisions) return std::nullopt;
  const LevelPrecisions& levels = position_.precisions->preconditioner;
  const bool has_narrow_preconditioner = levels.usual != Precision::full || !levels.listed.empty();
  if (!method_is_too_narrow && !has_narrow_preconditioner) return std::nullopt;
  if (const auto* const direct = dynamic_cast<const DirectSetup*>(setup_.get());
      direct != nullptr && direct->iterations_worth_stepping_up() == 0)
    return std::nullopt;

  const Precision before = precision();
  // Left to choose, 16 bits keep the row sums, and so what has failed is the vectors in float. A cycle bears
  // those.
  const bool keeps_cycle = options_.precision == Precision::mixed && before != Precision::full &&
                           has_cycles(plan().preconditioner);
  const Precision after = before == Precision::single || before == Precision::full || keeps_cycle
                              ? Precision::full
                              : Precision::single;
  position_.precisions = keeps_cycle ? Precisions{after, levels} : Precisions::all(after);
  return fmt::format("stepped up {}to {} precision",
                     before == Precision::full ? "" : fmt::format("from {} ", to_string(before)),
                     to_string(after));
}

/// Where the factors of the matrix itself fail in double precision, so would incomplete ones.
std::optional<std::string> Executor::next_plan() {
  const bool was_exact = is_direct() && precision() == Precision::full;
  if (was_exact || position_.plan + 1 == plans_.size()) return std::nullopt;
  const std::string before = plan().text();
  position_ = {position_.plan + 1};
  if (is_direct() && !situation_.can_factor) ++position_.plan;
  return fmt::format("changed from {} to {}", before, plan().text());
}

void Executor::return_to(const Position& position) {
  const bool is_same_plan = position.plan == position_.plan;
  if (is_same_plan && (is_direct() || position.precisions == position_.precisions)) return;
  attempt_ = nullptr;
  position_ = position;
}

/// Returns the precision of the factors, or else that of the Krylov method.
Precision Executor::precision() const {
  if (!position_.precisions) return Precision::full;
  const Precision used =
      is_direct() ? position_.precisions->preconditioner.usual : position_.precisions->method;
  return used == Precision::mixed ? Precision::full : used;
}

}  // namespace lafem::detail
