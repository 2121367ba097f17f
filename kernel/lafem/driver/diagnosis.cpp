#include <lafem/driver/diagnosis.hpp>
#include <lafem/solver/measure.hpp>

#include <fmt/core.h>

#include <cmath>

namespace lafem::detail {
namespace {

using arch::Stop;
using End = Attempt::End;

SolveStatus status_of(const Attempt::Outcome& outcome) {
  if (outcome.end == End::rounding) return SolveStatus::stagnated;
  switch (outcome.stop) {
    case Stop::iteration_limit: return SolveStatus::max_iterations;
    case Stop::indefinite: return SolveStatus::indefinite;
    case Stop::not_finite: return SolveStatus::not_finite;
    case Stop::diverged: return SolveStatus::diverged;
    default: return SolveStatus::stagnated;
  }
}

const char* advice_for(const System& system, const Attempt::Outcome& outcome, const SolveResult& result) {
  if (outcome.end == End::rounding)
    return system.format == system.wide ? "try a tolerance above that"
                                        : "try a tolerance above that, or double in place of float";
  if (outcome.end == End::iteration_limit) return "try a higher limit";
  if (outcome.stop == Stop::not_finite) return "try scaling the system";
  if (needs_symmetry(result.method) && !system.hermitian) {
    return is_complex_format(system.wide) ? "likely cause: the matrix is not Hermitian; try the solver gmres"
                                          : "likely cause: the matrix is not symmetric; try the solver gmres";
  }
  if (result.preconditioner == Preconditioner::ilu)
    return "the matrix may be singular; check the boundary conditions, or try more fill";
  return system.working ? "try the solver gmres with the preconditioner ilu"
                        : "try the solver gmres with a longer restart, or a preconditioner";
}

}  // namespace

std::string row_text(Index row, std::string_view fault) {
  return fmt::format("row {} ({} counting from 1) {}", row, row + 1, fault);
}

void blame_row(SolveResult& result, SolveStatus status, Index row, std::string_view fault) {
  result.status = status;
  result.message = row_text(row, fault);
  result.row = row;
}

bool has_bad_rows(const System& system) {
  return system.working &&
         (system.working->survey.not_finite.found() || system.working->survey.empty.found());
}

bool blame_input(const System& system, const VectorView& x, const VectorView& b, SolveResult& result) {
  const auto blame = [&](Index row, const char* place) {
    if (row >= 0)
      blame_row(result, SolveStatus::not_finite, system.id_of(row),
                fmt::format("of {} holds NaN or Inf", place));
    return row >= 0;
  };
  const arch::RowSurvey survey = system.working ? system.working->survey : arch::RowSurvey{};
  if (blame(survey.not_finite.or_minus_one(), "the matrix")) return true;
  if (!is_finite(result.relative_residual)) {
    if (blame(find_not_finite(system.context, b), "the right-hand side") ||
        blame(find_not_finite(system.context, x), "the start"))
      return true;
    result.status = SolveStatus::not_finite;
    result.message = system.working ? "the first residual overflows; scale the system, or start from zero"
                                    : "the operator gives NaN or Inf";
    return true;
  }
  if (survey.empty.found())
    blame_row(result, SolveStatus::singular, system.id_of(survey.empty.value),
              "is empty, so the matrix is singular");
  return survey.empty.found();
}

bool is_inconsistent(const System& system, const Iterate& iterate, double tolerance) {
  if (!system.working || !system.hermitian || system.working->survey.signed_over_sum.value() > system.noise())
    return false;
  return magnitude(sum_of(system.context, iterate.r)) / std::sqrt(double(system.rows.total())) >
         tolerance * iterate.reference;
}

std::string cause_of(const Attempt::Outcome& outcome) {
  if (outcome.lost > 0) return fmt::format("rounding errors reached {:.2g} of the residual", outcome.lost);
  switch (status_of(outcome)) {
    case SolveStatus::indefinite: return "the matrix or the preconditioner is not positive definite";
    case SolveStatus::not_finite: return "the iteration overflowed";
    case SolveStatus::diverged: return "the residual diverged, as it does if the matrix is singular";
    default: return "the residual stagnated";
  }
}

void explain(const System& system, const Attempt::Outcome& outcome, bool inconsistent, SolveResult& result) {
  result.status = status_of(outcome);
  if (outcome.end == End::iteration_limit)
    result.message = fmt::format("the limit of {} iterations was reached", result.iterations);
  else if (outcome.end == End::rounding)
    result.message =
        fmt::format("the true residual stagnated at {:.2g}, where rounding errors outweigh further steps",
                    result.relative_residual);
  else result.message = cause_of(outcome);
  result.message += "; ";
  result.message += inconsistent
                        ? "likely cause: the matrix is singular with rows that sum to zero, as in a pure "
                          "Neumann problem, and the right-hand side has a non-zero mean; subtract the mean"
                        : advice_for(system, outcome, result);
}

}  // namespace lafem::detail
