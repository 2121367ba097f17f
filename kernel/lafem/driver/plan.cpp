#include <lafem/driver/estimate.hpp>
#include <lafem/precond/unused_options.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lafem::detail {
namespace {

using enum Preconditioner;

/// Nobody waits for a factorisation of so many seconds, and it gives every digit that there is to be had.
constexpr double brief_seconds = 0.08;

/// Where the rows differ by more, a residual within the tolerance says little of the error.
constexpr double telling_spread = 1e6;

/// Complete factors from the serial ILU take about so many times as long as the direct solver's.
constexpr double slowness_of_ilu = 30;
constexpr double bearable_ilu_seconds = 10;

std::vector<Method> methods_for(const Situation& situation, Preconditioner preconditioner) {
  if (preconditioner == ilu || preconditioner == direct || preconditioner == field_split)
    return {Method::gmres};
  const bool is_symmetric = preconditioner == none || preconditioner == jacobi ||
                            preconditioner == block_jacobi || preconditioner == ilu0 ||
                            preconditioner == auxiliary_space;
  if (situation.is_complex_symmetric() && is_symmetric) return {Method::cocg, Method::gmres};
  if (!situation.facts.hermitian) return {Method::bicgstab, Method::gmres};
  if (situation.facts.one_sign) return {Method::cg, Method::minres, Method::gmres};
  return {Method::minres, Method::gmres};
}

/// `automatic` if the plans are free to choose.
Preconditioner fixed_preconditioner(const Situation& situation, const SolveOptions& options) {
  if (options.preconditioner != automatic) return options.preconditioner;
  if (options.user_preconditioner) return user;
  if (situation.has_entries) return automatic;
  if (!situation.has_diagonal) return none;
  return options.multigrid.operators.empty() ? jacobi : multigrid;
}

/// Whether the options hold something that multigrid uses and a direct solver cannot. A soft solid's nodes
/// and modes only describe it.
bool asks_for_multigrid(const Situation& situation, const SolveOptions& options) {
  const Precision precision = options.precision;
  const std::size_t descriptions = situation.may_be_solid() && situation.softness > usual_softness
                                       ? int{situation.has_modes} + int{options.block_size > 1}
                                       : 0;
  return (unused_options(options, direct).size() > descriptions &&
          unused_options(options, multigrid).empty()) ||
         (precision != Precision::mixed && precision != Precision::full && precision != Precision::single);
}

std::vector<Plan> contenders(const Situation& situation, const SolveOptions& options) {
  const MatrixFacts& facts = situation.facts;
  const bool is_definite = situation.may_be_definite();
  const Method method = is_definite ? Method::cg : Method::bicgstab;
  std::vector<Plan> plans;
  if (options.gradient) {
    for (const Method each : methods_for(situation, auxiliary_space))
      plans.push_back({.method = each, .preconditioner = auxiliary_space, .is_last_resort = !plans.empty()});
  }
  const bool bears_indefinite = options.method != Method::cg && options.method != Method::pipelined_cg;
  if (situation.has_fields || (situation.is_saddle_point() && bears_indefinite))
    plans.push_back({Method::gmres, field_split});
  // Without the gradient, curl-curl takes thousands of iterations, and multigrid only makes them dearer.
  if (is_definite && situation.has_local_null_vectors)
    plans.push_back({.method = method, .preconditioner = jacobi, .is_last_resort = true});
  if (is_definite || facts.diffusive || situation.is_scalar_flow() ||
      !options.multigrid.prolongations.empty()) {
    const bool is_doubtful = ((facts.convection > weak_convection && !situation.is_scalar_flow()) ||
                              situation.has_local_null_vectors) &&
                             !asks_for_multigrid(situation, options);
    plans.push_back({.method = method, .preconditioner = multigrid, .is_last_resort = is_doubtful});
  }
  if (needs_symmetry(options.method)) return plans;
  if (!facts.hermitian && situation.has_diagonal)
    plans.push_back({.method = situation.is_complex_symmetric() ? Method::cocg : method,
                     .preconditioner = facts.one_sign && !facts.is_complex ? jacobi : ilu0,
                     .is_last_resort = situation.has_local_null_vectors});
  plans.push_back({Method::gmres, direct});
  return plans;
}

/// Those with ILU serve where the direct solver is missing, or its factors do not fit.
std::vector<Plan> last_resorts(const Situation& situation, const SolveOptions& options) {
  const Preconditioner simplest = situation.has_diagonal ? jacobi : none;
  if (needs_symmetry(options.method)) return {{options.method, simplest}};
  const bool is_small = slowness_of_ilu * host_factor_seconds(situation) <= bearable_ilu_seconds;
  const bool gathers = is_small && situation.ranks > 1;
  std::vector<Plan> plans{{Method::gmres, ilu, options.drop_tolerance, options.fill, gathers},
                          {Method::gmres, ilu, is_small ? 0 : options.drop_tolerance / 100,
                           options.fill * (is_small ? 100 : 3), gathers}};
  if (!is_small && situation.facts.hermitian) plans.push_back({Method::minres, simplest});
  return plans;
}

/// Moves the plan with this preconditioner to the front. Returns false if there is none.
bool put_first(std::vector<Plan>& plans, Preconditioner preconditioner) {
  const auto found = std::ranges::find(plans, preconditioner, &Plan::preconditioner);
  if (found == plans.end()) return false;
  std::rotate(plans.begin(), found, found + 1);
  return true;
}

std::string comparison(const std::vector<Plan>& plans, const Situation& situation) {
  const auto seconds = [&](const Plan& plan) { return estimate_of(plan, situation).seconds(); };
  if (plans.size() < 2 || plans[1].is_last_resort)
    return "nothing else is known to converge on such a matrix";
  return fmt::format("it should take {:.2g} of the time of {}", seconds(plans[0]) / seconds(plans[1]),
                     plans[1].text());
}

Choice free_choice(const Situation& situation, const SolveOptions& options) {
  const MatrixFacts& facts = situation.facts;
  std::vector<Plan> plans = contenders(situation, options);
  std::ranges::stable_sort(plans, {},
                           [&](const Plan& plan) { return estimate_of(plan, situation).seconds(); });
  // Where a flow is too long for Jacobi to come first, it tends to stagnate, and is no way out of a slow
  // multigrid.
  if (situation.is_scalar_flow() && plans[0].preconditioner == multigrid) {
    const auto others =
        std::ranges::stable_partition(plans, [](const Plan& plan) { return plan.preconditioner != jacobi; });
    for (Plan& plan : others) plan.is_last_resort = true;
  }
  for (Plan plan : last_resorts(situation, options)) {
    plan.is_last_resort = true;
    plans.push_back(plan);
  }

  if (options.gradient && put_first(plans, auxiliary_space))
    return {plans, "the options hold the gradient of edge elements"};
  if (situation.has_fields && put_first(plans, field_split))
    return {plans, "the options hold what only field splitting uses"};
  if (asks_for_multigrid(situation, options) && put_first(plans, multigrid))
    return {plans, "the options hold what only multigrid uses"};
  const bool is_brief = estimate_of({Method::gmres, direct}, situation).seconds() <= brief_seconds;
  const bool is_diffusion = facts.diffusive && facts.convection <= weak_convection;
  if (is_diffusion && !(is_brief && facts.row_spread >= telling_spread) && put_first(plans, multigrid))
    return {plans, "the matrix is like one of diffusion, for which multigrid takes few iterations"};
  if (is_brief && put_first(plans, direct))
    return {plans, "a factorisation is brief, and gives all the digits there are", !situation.extent};
  // A CPU looks in passing, which tells a flow's length and finds curl-curl. A GPU would wait for it.
  const bool is_worth_a_look = plans[0].preconditioner == direct ||
                               (!situation.iterates_on_gpu && plans[0].preconditioner != field_split &&
                                (!facts.hermitian || facts.block_size == 1));
  const bool has_rival = plans.size() > 1 && !plans[1].is_last_resort;
  return {plans, comparison(plans, situation), !situation.extent && has_rival && is_worth_a_look};
}

}  // namespace

std::string Plan::text() const {
  const std::string base =
      fmt::format("{} with {}", to_string(method),
                  preconditioner == none ? "no preconditioner" : to_string(preconditioner));
  return preconditioner == ilu ? fmt::format("{} (drop tolerance {:g})", base, drop_tolerance) : base;
}

Choice choose(const Situation& situation, const SolveOptions& options) {
  const Preconditioner fixed = fixed_preconditioner(situation, options);
  Choice choice;
  if (fixed == automatic) {
    choice = free_choice(situation, options);
  } else {
    for (const Method method : methods_for(situation, fixed))
      choice.plans.push_back(
          {method, fixed, options.drop_tolerance, options.fill, false, !choice.plans.empty()});
    choice.reason = options.preconditioner != automatic || fixed == user
                        ? "the options name the preconditioner"
                        : "the operator has no entries to make another preconditioner from";
  }
  if (options.method == Method::automatic) return choice;
  for (Plan& plan : choice.plans) plan.method = options.method;
  if (fixed != automatic) choice.plans.resize(1);
  return choice;
}

}  // namespace lafem::detail
