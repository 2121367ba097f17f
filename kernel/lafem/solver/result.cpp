#include <lafem/solver/result.hpp>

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

std::string_view to_string(Method method) { return method == Method::cg ? "cg" : "auto"; }

std::string_view to_string(Preconditioner preconditioner) {
  switch (preconditioner) {
    case Preconditioner::automatic: return "auto";
    case Preconditioner::none: return "none";
    case Preconditioner::jacobi: return "jacobi";
  }
  return "unknown";
}

std::string_view to_string(Precision precision) { return precision == Precision::mixed ? "mixed" : "double"; }

}  // namespace lafem
