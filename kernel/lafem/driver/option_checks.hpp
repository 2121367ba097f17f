// Each throws ArgumentError if the options do not fit.
#pragma once

#include <lafem/container/sparse/operator.hpp>
#include <lafem/solver/options.hpp>

namespace lafem::detail {

void check_numbers(const SolveOptions& options);
void check_multigrid(const MultigridOptions& options, Index rows);
void check_preconditioner(const Operator& a, bool matrix_free, const SolveOptions& options);

/// Those that steer the iteration must be the same on all ranks. Collective.
void check_agreement(const Context& context, const SolveOptions& options);

}  // namespace lafem::detail
