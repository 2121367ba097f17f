#include <lafem/driver/rounding.hpp>
#include <lafem/driver/verdict.hpp>
#include <lafem/solver/measure.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

using arch::Stop;
using End = Attempt::End;

/// What shows that the matrix is singular: a row, and what that row has or is.
struct Singularity {
  Index row;
  std::string fault;
  const char* advice = "check the boundary conditions";
};

Singularity floating_part(const System& system, const FloatingParts::Translation& translation) {
  const Index parts = system.facts.floating_parts;
  return {
      system.id_of(translation.row),
      fmt::format(
          "is in a part that nothing holds{}: a constant can be added to {}, so the matrix is singular",
          parts > 1 ? fmt::format(" (one of {})", parts) : "",
          system.nodes.size > 1 ? fmt::format("its component {}", translation.component) : "its unknowns")};
}

Singularity empty_row(const System& system, Index row) {
  return {system.id_of(row), "is empty, so the matrix is singular", "give its unknown an equation"};
}

/// Returns the plainest of the signs that the matrix is singular, if there is any.
std::optional<Singularity> singularity_of(const System& system, const Attempt::Outcome& outcome,
                                          const SetupReport& report) {
  if (system.facts.empty_column >= 0)
    return Singularity{system.facts.empty_column, "has an empty column, so the matrix is singular",
                       "check that its unknown enters an equation"};
  if (!report.null_pivots.empty() && !system.has_separate_preconditioner_matrix())
    return Singularity{report.null_pivots[0], "has a null pivot, so the matrix is singular"};
  if (system.facts.floating_parts > 0) return floating_part(system, system.floating_parts.translations[0]);
  if (report.row_of_free_field >= 0 && !system.has_separate_preconditioner_matrix())
    return Singularity{report.row_of_free_field,
                       "is in a field to which a constant can be added, so the matrix is singular",
                       "check that the boundary conditions balance, as inflow and outflow must"};
  if (outcome.null_vector_peak >= 0)
    return Singularity{system.id_of(outcome.null_vector_peak),
                       "moves most in a motion that nothing resists, so the matrix is singular"};
  return std::nullopt;
}

void blame_row(SolveResult& result, SolveStatus status, Index row, std::string_view fault) {
  result.status = status;
  result.message = row_text(row, fault);
  result.row = row;
}

void blame(SolveResult& result, const Singularity& singularity) {
  blame_row(result, SolveStatus::singular, singularity.row,
            fmt::format("{}, and no x fits the right-hand side; {}", singularity.fault, singularity.advice));
}

bool blame_values(const System& system, const Iterate& iterate, const VectorView& start,
                  SolveResult& result) {
  const auto blame = [&](Index row, const char* place) {
    if (row >= 0)
      blame_row(result, SolveStatus::not_finite, system.id_of(row),
                fmt::format("of {} holds NaN or Inf", place));
    return row >= 0;
  };
  if (blame(system.working->survey.not_finite.or_minus_one(), "the matrix")) return true;
  if (is_finite(iterate.first_residual()) && is_finite(iterate.relative_residual())) return false;
  if (blame(find_not_finite(system.context, iterate.b), "the right-hand side") ||
      blame(find_not_finite(system.context, start), "the start"))
    return true;
  result.status = SolveStatus::not_finite;
  result.message = system.has_entries() ? "the first residual overflows; scale the system, or start from zero"
                                        : "the operator gives NaN or Inf";
  return true;
}

/// An empty row in which b is not zero.
std::optional<Singularity> violated_row(const System& system, Iterate& iterate) {
  if (has_bad_rows(system) && !iterate.is_finished())
    return empty_row(system, system.working->survey.empty.value);
  if (system.constraints().empty_rows == 0) return std::nullopt;
  const VectorView& r = iterate.scratch();
  iterate.plain_residual(r, iterate.x);
  const double bound = iterate.tolerance() * iterate.references().all;
  if (norm_of(system.context, r) <= bound) return std::nullopt;
  const Index row = system.constraints().find_violated(
      system.users_entries(), r, bound / std::sqrt(double(system.constraints().empty_rows)));
  return row < 0 ? std::nullopt : std::optional(empty_row(system, row));
}

/// A floating part whose loads do not balance. In a Hermitian matrix, no x changes their sum.
std::optional<Singularity> unbalanced_part(const System& system, Iterate& iterate) {
  if (!system.hermitian || iterate.is_finished()) return std::nullopt;
  const double largest_product = system.largest_row_sum() * iterate.now().x_norm;
  const double bound =
      std::max(iterate.tolerance(), system.assembly_noise()) * iterate.references().equations +
      system.assembly_noise() * largest_product;
  for (const FloatingParts::Translation& translation : system.floating_parts.translations) {
    const VectorView& v = iterate.scratch();
    system.floating_parts.write(system.context, v, translation);
    if (magnitude(dot_of(system.context, v, iterate.r)) <= bound * norm_of(system.context, v)) continue;
    Singularity singularity = floating_part(system, translation);
    singularity.advice =
        "it has a non-zero mean there, so check the boundary conditions or subtract the mean";
    return singularity;
  }
  return std::nullopt;
}

SolveStatus status_of(const Attempt::Outcome& outcome) {
  if (outcome.end == End::rounding || outcome.end == End::converged) return SolveStatus::stagnated;
  switch (outcome.stop) {
    case Stop::iteration_limit: return SolveStatus::max_iterations;
    case Stop::indefinite: return SolveStatus::indefinite;
    case Stop::not_finite: return SolveStatus::not_finite;
    case Stop::diverged: return SolveStatus::diverged;
    default: return SolveStatus::stagnated;
  }
}

const char* advice_for(const System& system, const Attempt::Outcome& outcome, const SolveResult& result) {
  if (outcome.end == End::iteration_limit) return "try a higher limit";
  if (outcome.stop == Stop::not_finite) return "try scaling the system";
  if (needs_symmetry(result.method) && !system.hermitian) {
    return is_complex_format(system.wide) ? "likely cause: the matrix is not Hermitian; try the solver gmres"
                                          : "likely cause: the matrix is not symmetric; try the solver gmres";
  }
  if (result.preconditioner == Preconditioner::direct)
    return system.has_separate_preconditioner_matrix()
               ? "try a preconditioning matrix that is closer to the matrix"
               : "the matrix may be singular; check the boundary conditions";
  if (result.preconditioner == Preconditioner::ilu)
    return "the matrix may be singular; check the boundary conditions, or try more fill";
  return system.has_entries()
             ? "try the preconditioner direct, or the solver gmres with the preconditioner ilu"
             : "try the solver gmres with a longer restart, or a preconditioner";
}

void explain_rounding(const System& system, bool is_singular, SolveResult& result) {
  result.message =
      fmt::format("the true residual stagnated at {:.2g}, where rounding errors outweigh further steps",
                  result.relative_residual);
  if (is_singular) return;
  result.message += "; try a tolerance above that";
  if (system.format != system.wide) result.message += ", or double in place of float";
  if (result.at_rounding_floor)
    result.notes.push_back(fmt::format(
        "x is as good as {} precision allows: rounding alone keeps the residual at {:.2g}, and the backward "
        "error is {:.2g}",
        system.format == system.wide ? "double" : "single", result.relative_residual, result.backward_error));
}

/// CG's residual may rise while its error falls.
bool has_gained(const System& system, const Iterate& iterate, const Attempt::Outcome& outcome,
                const SolveResult& result) {
  return iterate.relative_residual() <= iterate.first_residual() ||
         (outcome.end == End::iteration_limit && needs_symmetry(result.method) && system.hermitian &&
          !system.facts.is_known_singular());
}

}  // namespace

bool has_bad_rows(const ScaledMatrix& a) {
  return a.working->survey.not_finite.found() || a.working->survey.empty.found();
}

bool blame_input(const System& system, Iterate& iterate, const VectorView& start, SolveResult& result) {
  if (blame_values(system, iterate, start, result)) return true;
  std::optional<Singularity> singularity = violated_row(system, iterate);
  if (!singularity) singularity = unbalanced_part(system, iterate);
  if (singularity) blame(result, *singularity);
  return singularity.has_value();
}

void blame_set_up(const Unusable& fault, SolveResult& result) {
  const bool needs_pivoting = fault.status == SolveStatus::zero_diagonal;
  blame_row(result, fault.status, fault.row,
            fault.fault + (needs_pivoting ? "; try the preconditioner ilu or direct" : ""));
}

std::string cause_of(const Attempt::Outcome& outcome) {
  if (outcome.end == End::too_slow) return "at its rate so far, the rest would have taken longer";
  if (outcome.lost > 0) return fmt::format("rounding errors reached {:.2g} of the residual", outcome.lost);
  switch (status_of(outcome)) {
    case SolveStatus::indefinite: return "the matrix or the preconditioner is not positive definite";
    case SolveStatus::not_finite: return "the iteration overflowed";
    case SolveStatus::diverged: return "the residual diverged, as it does if the matrix is singular";
    default: return "the residual stagnated";
  }
}

void give_verdict(const System& system, Iterate& iterate, const Attempt::Outcome& outcome,
                  const SetupReport& report, bool expects_singular, SolveResult& result) {
  const std::optional<Singularity> singularity = singularity_of(system, outcome, report);
  const bool has_settled = outcome.end == End::converged || outcome.end == End::rounding;
  // Where no x fits, x grows until its backward error is as small as a solution's.
  const bool fits =
      outcome.end == End::converged || (has_settled && (!singularity || iterate.error() <= system.noise()));
  if (!fits && !has_gained(system, iterate, outcome, result)) iterate.return_to_start();
  iterate.store();
  result.relative_residual = iterate.relative_residual();
  result.backward_error = iterate.backward_error();

  if (!fits && singularity && outcome.end != End::iteration_limit) return blame(result, *singularity);
  if (singularity && !expects_singular && !system.filters_null_space())
    result.notes.push_back(row_text(singularity->row, singularity->fault) +
                           (fits ? "; x is one of many solutions" : ""));
  if (system.facts.empty_rows > 0) {
    const Singularity empty = empty_row(system, system.constraints().first_empty_row);
    result.notes.push_back(row_text(empty.row, empty.fault + "; its unknown keeps its start"));
  }
  if (outcome.end == End::converged && result.relative_residual <= iterate.tolerance()) return;

  result.status = status_of(outcome);
  if (fits) {
    const bool is_singular = singularity || system.facts.empty_rows > 0;
    result.at_rounding_floor = !is_singular && iterate.is_at_floor(system.format);
    return explain_rounding(system, is_singular, result);
  }
  result.message = fmt::format("{}; {}",
                               outcome.end == End::iteration_limit
                                   ? fmt::format("the limit of {} iterations was reached", result.iterations)
                                   : cause_of(outcome),
                               advice_for(system, outcome, result));
}

}  // namespace lafem::detail
