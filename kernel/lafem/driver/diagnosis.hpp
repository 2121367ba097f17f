// Why a solve failed, in words.
#pragma once

#include <lafem/driver/attempt.hpp>

namespace lafem::detail {

std::string row_text(Index row, std::string_view fault);
void blame_row(SolveResult& result, SolveStatus status, Index row, std::string_view fault);

/// Whether a row is empty or not finite.
bool has_bad_rows(const System& system);

/// Whether the matrix, b or the start rules out any iteration; then the result says why.
bool blame_input(const System& system, const VectorView& x, const VectorView& b, SolveResult& result);

/// Whether the rows sum to zero and the residual has a part along the constants that no x can reach.
bool is_inconsistent(const System& system, const Iterate& iterate, double tolerance);

std::string cause_of(const Attempt::Outcome& outcome);
void explain(const System& system, const Attempt::Outcome& outcome, bool inconsistent, SolveResult& result);

}  // namespace lafem::detail
