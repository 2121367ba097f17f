#include <lafem/container/containers.hpp>
#include <lafem/driver/plan.hpp>
#include <lafem/precond/part_operator.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lafem::detail {
namespace {

using enum Preconditioner;

/// Up to so many rows, complete factors take seconds even from the serial ILU, so nothing cheaper is tried
/// first.
constexpr Index few_rows = 50000;

/// What the choice of a method rests on. It has to suit both the matrix and the one that preconditions it.
struct Facts {
  explicit Facts(const System& system) {
    for (const ScaledMatrix* matrix :
         {static_cast<const ScaledMatrix*>(&system), &system.preconditioner_matrix()}) {
      const arch::RowSurvey& survey = matrix->working->survey;
      hermitian = hermitian && matrix->hermitian;
      positive = positive && !survey.zero_diagonal.found() && !survey.not_positive.found();
    }
    const SurveyedMatrix& source = *system.preconditioner_matrix().working;
    has_diagonal = source.has_diagonal && !source.survey.zero_diagonal.found();
    diffusive = source.is_diffusive();
  }

  bool hermitian = true;
  bool positive = true;  ///< the diagonal, as far as it is known
  bool has_diagonal;     ///< one that Jacobi can invert
  bool diffusive;
};

std::vector<Method> methods_for(const Facts& facts, Preconditioner preconditioner) {
  if (preconditioner == ilu || preconditioner == direct) return {Method::gmres};
  if (!facts.hermitian) return {Method::bicgstab, Method::gmres};
  if (facts.positive) return {Method::cg, Method::minres, Method::gmres};
  return {Method::minres, Method::gmres};
}

/// The plans with ILU serve where the direct solver is missing, or its factors do not fit.
std::vector<Plan> free_plans(const Facts& facts, const SolveOptions& options, Index rows) {
  std::vector<Plan> plans;
  if ((facts.hermitian && facts.positive) || facts.diffusive || !options.multigrid.prolongations.empty())
    plans.push_back({facts.hermitian && facts.positive ? Method::cg : Method::bicgstab, multigrid});
  if (needs_symmetry(options.method)) {
    plans.push_back({options.method, facts.has_diagonal ? jacobi : none});
    return plans;
  }
  if (rows > few_rows && facts.has_diagonal && !facts.hermitian) plans.push_back({Method::bicgstab, ilu0});
  plans.push_back({Method::gmres, direct});
  plans.push_back({Method::gmres, ilu, options.drop_tolerance, options.fill});
  plans.push_back({Method::gmres, ilu, rows > few_rows ? options.drop_tolerance / 100 : 0,
                   options.fill * (rows > few_rows ? 3 : 100)});
  if (rows > few_rows && facts.hermitian)
    plans.push_back({Method::minres, facts.has_diagonal ? jacobi : none});
  return plans;
}

/// `automatic` if the plans are free to choose.
Preconditioner fixed_preconditioner(const System& system, const Facts& facts, const SolveOptions& options) {
  if (options.preconditioner != automatic) return options.preconditioner;
  if (options.user_preconditioner) return user;
  if (system.preconditioner_matrix().has_entries()) return automatic;
  if (!facts.has_diagonal) return none;
  return options.multigrid.operators.empty() ? jacobi : multigrid;
}

/// Whether an operator consists of parts alone, and they all work on vectors in single precision.
bool suits_single(const Operator& m) {
  if (const auto* const part = dynamic_cast<const PartOperator*>(&m)) return part->suits_single();
  return !m.operands.empty() &&
         std::ranges::all_of(m.operands, [](const auto& operand) { return suits_single(*operand); });
}

/// 16-bit values keep the row sums, which is all that matters to the smooth errors of scalar diffusion.
bool suits_half(const ScaledMatrix& a) { return a.working->is_diffusive() && a.block_size == 1; }

Precision quickest_for_method(const System& system, const SolveOptions& options, Preconditioner kind) {
  const bool works_in_double = kind == ilu0 || kind == ilu ||
                               (kind == user && options.user_preconditioner &&
                                !suits_single(*Containers::body(*options.user_preconditioner)));
  if (system.working->is_small() || works_in_double) return Precision::full;
  if (suits_half(system) && suits_half(system.preconditioner_matrix())) return Precision::half;
  // Bending, for one, can make CG in float take many times the iterations. A cycle in float does it no harm.
  return kind == multigrid || kind == user ? Precision::full : Precision::single;
}

Precision quickest_for_cycle(const ScaledMatrix& a) {
  if (a.working->is_small() || a.working->exceeds_float()) return Precision::full;
  return suits_half(a) ? Precision::half : Precision::single;
}

}  // namespace

std::string Plan::text() const {
  const std::string base =
      fmt::format("{} with {}", to_string(method),
                  preconditioner == none ? "no preconditioner" : to_string(preconditioner));
  return preconditioner == ilu ? fmt::format("{} (drop tolerance {:g})", base, drop_tolerance) : base;
}

std::vector<Plan> plans_for(const System& system, const SolveOptions& options) {
  const Facts facts(system);
  const Preconditioner fixed = fixed_preconditioner(system, facts, options);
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

Precisions first_precisions(const System& system, const SolveOptions& options, const Plan& plan,
                            std::vector<std::string>& notes) {
  const Precision wanted = options.precision;
  const auto instead = [&](Precision taken, const char* reason) {
    if (wanted != Precision::mixed && wanted != taken)
      notes.push_back(
          fmt::format("{} precision in place of {}: {}", to_string(taken), to_string(wanted), reason));
    return taken;
  };
  if (plan.preconditioner == direct) {
    const bool is_possible = wanted == Precision::mixed || wanted == Precision::full;
    return {Precision::full,
            {is_possible ? wanted : instead(Precision::single, "factors have no 16-bit format")}};
  }

  const ScaledMatrix& source = system.preconditioner_matrix();
  Precision method = wanted;
  if (!system.has_entries()) method = instead(Precision::full, "the operator is matrix-free");
  else if (system.working->exceeds_float() || source.working->exceeds_float())
    method = instead(Precision::full, "the rows differ by more than the range of float allows");
  else if (wanted == Precision::mixed) method = quickest_for_method(system, options, plan.preconditioner);
  else if (wanted != Precision::full && is_complex_format(system.wide))
    method = instead(Precision::single, "complex values have no 16-bit format");

  if (plan.preconditioner != multigrid) return {method, {method}, options.basis};
  const bool is_free = wanted == Precision::mixed && method == Precision::full;
  return {
      method, {is_free ? quickest_for_cycle(source) : method, options.multigrid.precisions}, options.basis};
}

}  // namespace lafem::detail
