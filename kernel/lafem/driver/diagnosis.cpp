#include <lafem/driver/diagnosis.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/solver/measure.hpp>

#include <fmt/core.h>

#include <algorithm>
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

bool rows_sum_to_zero(const System& system) {
  return system.has_entries() && system.hermitian &&
         system.working->survey.signed_over_sum.value() <= system.noise();
}

void blame_row(SolveResult& result, SolveStatus status, Index row, std::string_view fault) {
  result.status = status;
  result.message = row_text(row, fault);
  result.row = row;
}

}  // namespace

void blame_set_up(const Unusable& fault, SolveResult& result) {
  const bool needs_pivoting = fault.status == SolveStatus::zero_diagonal;
  blame_row(result, fault.status, fault.row,
            fault.fault + (needs_pivoting ? "; try the preconditioner ilu or direct" : ""));
}

void add_notes_on_set_up(const System& system, const SolveOptions& options, const SetupReport& report,
                         SolveResult& result) {
  std::ranges::copy(report.notes, std::back_inserter(result.notes));
  if (const auto note = unused_options_note(options, result.preconditioner)) result.notes.push_back(*note);
  if (report.null_pivots.empty()) return;
  const bool is_of_the_matrix = !system.has_separate_preconditioner_matrix();
  const std::string fault = fmt::format("has a null pivot, so the {}matrix is singular",
                                        is_of_the_matrix ? "" : "preconditioning ");
  const bool has_stalled = result.status == SolveStatus::stagnated || result.status == SolveStatus::diverged;
  if (has_stalled && is_of_the_matrix)
    blame_row(result, SolveStatus::singular, report.null_pivots[0],
              fmt::format("{}, and no x fits the right-hand side; {}", fault,
                          rows_sum_to_zero(system) ? "subtract its mean" : "check the boundary conditions"));
  else result.notes.push_back(row_text(report.null_pivots[0], fault));
}

bool has_bad_rows(const ScaledMatrix& a) {
  return a.working->survey.not_finite.found() || a.working->survey.empty.found();
}

bool blame_input(const System& system, const VectorView& x, const VectorView& b, SolveResult& result) {
  const auto blame = [&](Index row, const char* place) {
    if (row >= 0)
      blame_row(result, SolveStatus::not_finite, system.id_of(row),
                fmt::format("of {} holds NaN or Inf", place));
    return row >= 0;
  };
  const arch::RowSurvey& survey = system.working->survey;
  if (blame(survey.not_finite.or_minus_one(), "the matrix")) return true;
  if (!is_finite(result.relative_residual)) {
    if (blame(find_not_finite(system.context, b), "the right-hand side") ||
        blame(find_not_finite(system.context, x), "the start"))
      return true;
    result.status = SolveStatus::not_finite;
    result.message = system.has_entries()
                         ? "the first residual overflows; scale the system, or start from zero"
                         : "the operator gives NaN or Inf";
    return true;
  }
  if (survey.empty.found())
    blame_row(result, SolveStatus::singular, system.id_of(survey.empty.value),
              "is empty, so the matrix is singular");
  return survey.empty.found();
}

bool is_inconsistent(const System& system, const Iterate& iterate, double tolerance) {
  if (!rows_sum_to_zero(system)) return false;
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
