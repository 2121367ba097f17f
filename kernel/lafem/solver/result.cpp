#include <lafem/solver/result.hpp>

#include <algorithm>
#include <tuple>

namespace lafem {

std::string_view to_string(SolveStatus status) {
  switch (status) {
    case SolveStatus::converged: return "converged";
    case SolveStatus::max_iterations: return "max_iterations";
    case SolveStatus::stagnated: return "stagnated";
    case SolveStatus::diverged: return "diverged";
    case SolveStatus::indefinite: return "indefinite";
    case SolveStatus::not_finite: return "not_finite";
    case SolveStatus::singular: return "singular";
    case SolveStatus::zero_diagonal: return "zero_diagonal";
  }
  return "unknown";
}

SolveResult worst_of(const std::vector<SolveResult>& results) {
  const auto badness = [](const SolveResult& result) {
    return std::tuple(!result.solved(), !result.converged(), result.relative_residual);
  };
  return results.empty() ? SolveResult{} : *std::ranges::max_element(results, {}, badness);
}

}  // namespace lafem
