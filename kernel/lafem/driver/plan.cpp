#include <lafem/driver/plan.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lafem::detail {
namespace {

using enum Preconditioner;

/// A row's magnitudes sum to no more than this times its diagonal in matrices like Laplace's. Multigrid suits
/// those even if they are not symmetric, and 16-bit values do since they keep the row sums.
constexpr double like_laplace = 3.2;

/// Up to so many rows, a complete factorisation is the last resort, and a good incomplete one the first.
constexpr Index few_rows = 50000;

struct Facts {
  explicit Facts(const System& system) : hermitian(system.hermitian), has_entries(system.working != nullptr) {
    if (!has_entries) return;
    const arch::RowSurvey& survey = system.working->survey;
    has_diagonal = !survey.zero_diagonal.found();
    positive = has_diagonal && !survey.not_positive.found();
    diffusive =
        positive && !is_complex_format(system.wide) && survey.sum_over_diagonal.value() <= like_laplace;
  }

  bool hermitian;
  bool has_entries;
  bool has_diagonal = false;
  bool positive = true;
  bool diffusive = false;
};

std::vector<Method> methods_for(const Facts& facts, Preconditioner preconditioner) {
  if (preconditioner == ilu) return {Method::gmres};
  if (!facts.hermitian) return {Method::bicgstab, Method::gmres};
  if (facts.positive) return {Method::cg, Method::minres, Method::gmres};
  return {Method::minres, Method::gmres};
}

std::vector<Plan> free_plans(const Facts& facts, const SolveOptions& options, Index rows) {
  std::vector<Plan> plans;
  if ((facts.hermitian && facts.positive) || facts.diffusive || !options.multigrid.prolongations.empty())
    plans.push_back({facts.hermitian && facts.positive ? Method::cg : Method::bicgstab, multigrid});
  if (needs_symmetry(options.method)) {
    plans.push_back({options.method, facts.has_diagonal ? jacobi : none});
    return plans;
  }
  if (rows > few_rows && facts.has_diagonal && !facts.hermitian) plans.push_back({Method::bicgstab, ilu0});
  plans.push_back({Method::gmres, ilu, options.drop_tolerance, options.fill});
  plans.push_back({Method::gmres, ilu, rows > few_rows ? options.drop_tolerance / 100 : 0,
                   options.fill * (rows > few_rows ? 3 : 100)});
  if (rows > few_rows && facts.hermitian)
    plans.push_back({Method::minres, facts.has_diagonal ? jacobi : none});
  return plans;
}

bool exceeds_float(const arch::RowSurvey& survey) {
  return survey.largest_sum.value() * survey.inverse_of_least_sum.value() * survey.sum_over_diagonal.value() >
         0x1p60;
}

/// A small matrix stays in the cache anyway.
bool is_small(const System& system) { return system.working->nonzeros < 1 << 16; }

}  // namespace

std::string Plan::text() const {
  const std::string base =
      fmt::format("{} with {}", to_string(method),
                  preconditioner == none ? "no preconditioner" : to_string(preconditioner));
  return preconditioner == ilu ? fmt::format("{} (drop tolerance {:g})", base, drop_tolerance) : base;
}

std::vector<Plan> plans_for(const System& system, const SolveOptions& options) {
  const Facts facts(system);
  Preconditioner fixed = options.preconditioner;
  if (fixed == automatic && options.user_preconditioner) fixed = user;
  if (fixed == automatic && !facts.has_entries) fixed = none;

  std::vector<Plan> plans;
  if (fixed == automatic) {
    plans = free_plans(facts, options, system.rows.total());
    for (Plan& plan : plans)
      plan.gathers =
          plan.preconditioner == ilu && system.rows.total() <= few_rows && rank_count(system.context) > 1;
  } else {
    for (const Method method : methods_for(facts, fixed))
      plans.push_back({method, fixed, options.drop_tolerance, options.fill});
  }
  for (Plan& plan : plans) plan.method = options.method != Method::automatic ? options.method : plan.method;
  plans.erase(std::unique(plans.begin(), plans.end()), plans.end());
  return plans;
}

Precision first_precision(const System& system, const SolveOptions& options, const Plan& plan,
                          std::vector<std::string>& notes) {
  const Precision wanted = options.precision;
  const auto instead = [&](Precision taken, const char* reason) {
    if (wanted != Precision::mixed && wanted != taken)
      notes.push_back(
          fmt::format("{} precision in place of {}: {}", to_string(taken), to_string(wanted), reason));
    return taken;
  };
  if (!system.working) return instead(Precision::full, "the operator is matrix-free");
  if (exceeds_float(system.working->survey))
    return instead(Precision::full, "the rows differ by more than the range of float allows");
  if (wanted == Precision::full) return wanted;
  if (wanted != Precision::mixed)
    return is_complex_format(system.wide) ? instead(Precision::single, "complex values have no 16-bit format")
                                          : wanted;

  const bool works_in_double =
      plan.preconditioner == ilu0 || plan.preconditioner == ilu || plan.preconditioner == user;
  if (is_small(system) || works_in_double) return Precision::full;
  if (Facts(system).diffusive && system.block_size == 1) return Precision::half;
  // Bending, for one, can make CG in float take many times the iterations. A cycle in float does it no harm.
  return plan.preconditioner == multigrid ? Precision::full : Precision::single;
}

Precision cycle_precision(const System& system, const SolveOptions& options, const Plan& plan,
                          Precision method) {
  const bool may_narrow =
      options.precision == Precision::mixed && method == Precision::full && plan.preconditioner == multigrid;
  return may_narrow && !is_small(system) && !exceeds_float(system.working->survey) ? Precision::single
                                                                                   : method;
}

}  // namespace lafem::detail
