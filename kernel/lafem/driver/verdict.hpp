// How a solve has ended, as a status and in words. All is collective.
#pragma once

#include <lafem/driver/attempt.hpp>

namespace lafem::detail {

/// Whether a row is not finite, or is empty and has not been taken out.
bool has_bad_rows(const ScaledMatrix& a);

/// Whether the matrix, b or the start rules out any solution; then the result says why.
bool blame_input(const System& system, Iterate& iterate, const VectorView& start, SolveResult& result);

/// The result of a solve for which nothing could be set up.
void blame_set_up(const Unusable& fault, SolveResult& result);

/// Why an attempt ended.
std::string cause_of(const Attempt::Outcome& outcome);

/// Stores x, or leaves the start if that is better, and says how good it is. The result names the plan.
void give_verdict(const System& system, Iterate& iterate, const Attempt::Outcome& outcome,
                  const SetupReport& report, bool expects_singular, SolveResult& result);

}  // namespace lafem::detail
