#pragma once

#include <lafem/driver/attempt.hpp>
#include <lafem/solver/block_cg.hpp>

namespace lafem::detail {

/// Attempt::improve_together, by the block CG that `method_for` gives for a number of vectors.
void solve_by_block_cg(const System& system, const SolveOptions& options, const Attempt::Batch& batch,
                       bool is_narrow, const std::function<BlockCg&(int count)>& method_for);

}  // namespace lafem::detail
