// The multigrid cycle. Each level is a preconditioner that calls the one below, so levels may differ in
// precision.
#pragma once

#include <lafem/multigrid/smoother.hpp>
#include <lafem/solver/options.hpp>

namespace lafem::detail {

struct LevelOperators {
  std::shared_ptr<Smoother> smoother;
  std::shared_ptr<const Operator> restriction;
  std::shared_ptr<const Operator> prolongation;
};

/// The ways to visit a level.
struct Visit {
  Inverse cycle;
  Inverse v_cycle;
  std::shared_ptr<const Operator> matrix{};  ///< null if one visit solves the level
};

Visit add_finer_level(const LevelOperators& operators, const Visit& coarser, Cycle cycle);

}  // namespace lafem::detail
