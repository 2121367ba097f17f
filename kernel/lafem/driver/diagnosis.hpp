// Why a solve failed, in words.
#pragma once

#include <lafem/driver/attempt.hpp>

namespace lafem::detail {

/// The result of a solve for which nothing could be set up.
void blame_set_up(const Unusable& fault, SolveResult& result);

/// Adds what the set-up has to say, and the options that went unused. A null pivot explains a failure better
/// than the iteration can.
void add_notes_on_set_up(const System& system, const SolveOptions& options, const SetupReport& report,
                         SolveResult& result);

/// Whether a row is empty or not finite.
bool has_bad_rows(const ScaledMatrix& a);

/// Whether the matrix, b or the start rules out any iteration; then the result says why.
bool blame_input(const System& system, const VectorView& x, const VectorView& b, SolveResult& result);

/// Whether the rows sum to zero and the residual has a part along the constants that no x can reach.
bool is_inconsistent(const System& system, const Iterate& iterate, double tolerance);

std::string cause_of(const Attempt::Outcome& outcome);
void explain(const System& system, const Attempt::Outcome& outcome, bool inconsistent, SolveResult& result);

}  // namespace lafem::detail
