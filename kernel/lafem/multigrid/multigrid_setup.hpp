#pragma once

#include <lafem/multigrid/coarsening.hpp>

namespace lafem::detail {

/// Parts of the user's own, each in place of what the options name.
struct OwnParts {
  using MakeSetup = std::function<std::unique_ptr<Setup>(std::shared_ptr<SurveyedMatrix> a,
                                                         const MatrixTraits& traits, int level)>;

  std::function<std::unique_ptr<Coarsening>(const MatrixTraits& traits)> coarsening{};
  MakeSetup smoother{};
  MakeSetup coarse_solver{};
};

/// One multigrid cycle from zero. The levels are built when the first preconditioner is asked for. The
/// options and the traits must outlive it.
std::unique_ptr<Setup> make_multigrid_setup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits,
                                            const SolveOptions& options, OwnParts parts = {});

}  // namespace lafem::detail
