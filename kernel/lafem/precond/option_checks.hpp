// Each throws ArgumentError if the options do not fit.
#pragma once

#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {

/// All that can be judged from the operator's shape, and whether the options that steer the iteration are the
/// same on all ranks. Collective.
void check_options(const Operator& a, const SolveOptions& options, bool has_own_coarse_solver = false);

void check_preconditioner_matrix(const Operator& a, const AnyOperator& preconditioner_matrix);

/// The same for a tolerance and a limit of iterations alone.
void check_limits(const Context& context, double tolerance, Index max_iterations);

/// The transfers below a level with so many rows; the restriction may be null.
void check_transfers(std::size_t level, Index rows, const Operator& p, const Operator* r);

/// Whether the matrix has the entries, or the diagonal, that such a preconditioner needs.
void check_matrix_for(Preconditioner kind, const SurveyedMatrix& a);

/// The numbers in the option `fields` lie below this.
inline constexpr int most_fields = 16;

}  // namespace lafem::detail
