#include <lafem/container/containers.hpp>
#include <lafem/driver/diagnosis.hpp>
#include <lafem/driver/ladder.hpp>
#include <lafem/driver/users_setup.hpp>
#include <lafem/multigrid/multigrid_setup.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/util/error.hpp>

#include <fmt/core.h>

namespace lafem::detail {

Attempt* Ladder::set_up(Notes& notes) {
  if (attempt_ || system_.rows.total() == 0 || has_bad_rows(system_)) return attempt_.get();
  const ProfileRange range(*device_of(system_.context), "solver set-up");
  for (;; rung_ = {rung_.plan + 1}) {
    const bool is_last = rung_.plan + 1 == plans_.size();
    std::string reason;
    try {
      together(system_.context, [&] { make_attempt(notes); });
      fault_.reset();
      return attempt_.get();
    } catch (const Unusable& fault) {
      fault_ = {fault.status, system_.preconditioner_matrix().id_of(fault.row), fault.fault};
      if (is_last) return nullptr;
      reason = row_text(fault_->row, fault.fault);
    } catch (const Error& error) {  // the direct solver lacks its library, or memory
      if (is_last || !is_direct()) throw;
      reason = error.what();
    }
    notes.push_back(fmt::format("{} cannot be used: {}", plan().text(), reason));
  }
}

/// Multigrid's levels serve any method. Other set-ups are cheap, or have only one plan.
void Ladder::make_setup() {
  const Preconditioner kind = plan().preconditioner;
  const bool shares_levels = kind == Preconditioner::multigrid && set_up_for_.preconditioner == kind;
  if (setup_ && (set_up_for_ == plan() || shares_levels)) return;
  setup_ = nullptr;
  set_up_for_ = plan();
  has_stale_levels_ = false;

  const ScaledMatrix& a = system_.preconditioner_matrix();
  if (kind == Preconditioner::user && options_.user_preconditioner)
    setup_ = std::make_unique<UsersSetup>(system_, Containers::body(*options_.user_preconditioner));
  else if (kind == Preconditioner::multigrid) setup_ = make_multigrid_setup(a.working, a, options_);
  else
    setup_ = make_one_level_setup(a.working, a,
                                  {.method = plan().method,
                                   .preconditioner = kind,
                                   .chebyshev_degree = options_.chebyshev_degree,
                                   .drop_tolerance = plan().drop_tolerance,
                                   .fill = plan().fill,
                                   .direct = options_.direct},
                                  plan().gathers);
}

void Ladder::make_attempt(Notes& notes) {
  report_ = {};
  if (!rung_.precisions) rung_.precisions = first_precisions(system_, options_, plan(), notes);
  Precisions& precisions = *rung_.precisions;
  const bool is_of_the_matrix = !system_.has_separate_preconditioner_matrix();
  if (!is_of_the_matrix) system_.preconditioner_matrix().require_sound_rows("preconditioning matrix");
  make_setup();
  const Inverse m = setup_->inverse(precisions.preconditioner);
  const auto* const direct = dynamic_cast<const DirectSetup*>(setup_.get());
  report_ = setup_->report();
  for (Index& row : report_.null_pivots) row = system_.preconditioner_matrix().id_of(row);
  if (direct != nullptr) precisions.preconditioner = {direct->cost().precision};
  attempt_ = direct != nullptr && is_of_the_matrix && plan().method == Method::gmres
                 ? make_refinement(system_, options_, m, direct->iterations_worth_stepping_up())
                 : make_krylov_attempt(system_, options_, plan(), precisions, m);
}

/// The direct solver's analysis holds for one precision, so that stays.
bool Ladder::refresh() {
  if (!setup_ || fault_ || has_bad_rows(system_) || has_bad_rows(system_.preconditioner_matrix()) ||
      plans_for(system_, options_) != plans_)
    return false;
  setup_->refresh();
  has_stale_levels_ = set_up_for_.preconditioner == Preconditioner::multigrid;
  if (!is_direct()) rung_.precisions.reset();
  return true;
}

std::optional<std::string> Ladder::climb(const Attempt::Outcome& outcome) {
  std::optional<std::string> remedy = remedy_for(outcome);
  if (!remedy) return remedy;
  attempt_ = nullptr;
  system_.working->matrix.forget_copies();
  system_.preconditioner_matrix().working->matrix.forget_copies();
  return remedy;
}

std::optional<std::string> Ladder::remedy_for(const Attempt::Outcome& outcome) {
  auto* const users = dynamic_cast<UsersSetup*>(setup_.get());
  if (outcome.stop == arch::Stop::indefinite) {
    if (users != nullptr && users->turn_sign()) return "turned the preconditioner's sign";
    if (setup_->distrust_estimates()) return "weakened the smoother";
  }
  if (outcome.end != Attempt::End::too_narrow && outcome.end != Attempt::End::failed) return std::nullopt;
  if (auto remedy = step_up(outcome.end == Attempt::End::too_narrow)) return remedy;
  if (users != nullptr && users->widen_parts()) return "stepped the preconditioner up to double precision";
  if (std::exchange(has_stale_levels_, false)) {
    attempt_ = nullptr;
    setup_ = nullptr;
    return "built the multigrid levels anew";
  }
  return next_plan();
}

std::optional<std::string> Ladder::step_up(bool method_is_too_narrow) {
  if (!rung_.precisions) return std::nullopt;
  const LevelPrecisions& levels = rung_.precisions->preconditioner;
  const bool has_narrow_preconditioner = levels.usual != Precision::full || !levels.listed.empty();
  if (!method_is_too_narrow && !has_narrow_preconditioner) return std::nullopt;
  if (const auto* const direct = dynamic_cast<const DirectSetup*>(setup_.get());
      direct != nullptr && direct->iterations_worth_stepping_up() == 0)
    return std::nullopt;

  const Precision before = precision();
  const Precision after =
      before == Precision::single || before == Precision::full ? Precision::full : Precision::single;
  rung_.precisions = Precisions::all(after);
  return fmt::format("stepped up {}to {} precision",
                     before == Precision::full ? "" : fmt::format("from {} ", to_string(before)),
                     to_string(after));
}

/// Where the factors of the matrix itself fail in double precision, so would incomplete ones.
std::optional<std::string> Ladder::next_plan() {
  const bool was_exact = is_direct() && precision() == Precision::full;
  if (was_exact || rung_.plan + 1 == plans_.size()) return std::nullopt;
  const std::string before = plan().text();
  rung_ = {rung_.plan + 1};
  return fmt::format("changed from {} to {}", before, plan().text());
}

void Ladder::return_to(const Rung& rung) {
  const bool is_same_plan = rung.plan == rung_.plan;
  if (is_same_plan && (is_direct() || rung.precisions == rung_.precisions)) return;
  attempt_ = nullptr;
  rung_ = rung;
}

/// That of the factors, or else of the Krylov method.
Precision Ladder::precision() const {
  if (!rung_.precisions) return Precision::full;
  const Precision used = is_direct() ? rung_.precisions->preconditioner.usual : rung_.precisions->method;
  return used == Precision::mixed ? Precision::full : used;
}

}  // namespace lafem::detail
