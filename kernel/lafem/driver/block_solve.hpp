#pragma once

#include <lafem/driver/attempt.hpp>

#include <span>

namespace lafem::detail {

/// Improves each x by block CG for as long as that goes well, and counts the iterations. It judges nothing:
/// the caller checks each true residual, and goes on alone with any that is too large.
void solve_in_blocks(const System& system, const SolveOptions& options, Attempt& attempt,
                     const ColumnsView& room, std::span<const VectorView> x, std::span<const VectorView> b,
                     std::span<SolveResult> results);

}  // namespace lafem::detail
