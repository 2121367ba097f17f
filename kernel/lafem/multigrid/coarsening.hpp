// The ways from one level to the next coarser. All is collective.
#pragma once

#include <lafem/multigrid/finest_level.hpp>

namespace lafem::detail {

class Coarsening {
 public:
  Coarsening() = default;
  Coarsening(const Coarsening&) = delete;
  Coarsening& operator=(const Coarsening&) = delete;
  virtual ~Coarsening() = default;

  /// The transfer below a level, whose cycle will likely have this precision; or null if it has no further
  /// level to offer. It is called for consecutive levels.
  virtual std::unique_ptr<Transfer> coarsen(SurveyedMatrix& a, int level, Precision precision) = 0;
};

/// The transfers, and perhaps the matrices, that the options list.
std::unique_ptr<Coarsening> given_levels(const MultigridOptions& options, const MatrixTraits& traits);

/// Smoothed aggregation (Vanek, Mandel and Brezina, 1996). With `may_narrow`, a level of a narrow cycle keeps
/// nothing in double precision.
std::unique_ptr<Coarsening> smoothed_aggregation(const SolveOptions& options, const MatrixTraits& traits,
                                                 FinestLevel& finest, bool may_narrow);

/// Transfers of the user's below a level, with a null restriction for P^H. Coarse matrices are R A P. Throws
/// ArgumentError unless they fit and have entries.
std::unique_ptr<Transfer> galerkin_transfer(const SurveyedMatrix& a, const Operator& prolongation,
                                            const Operator* restriction, double noise);

}  // namespace lafem::detail
