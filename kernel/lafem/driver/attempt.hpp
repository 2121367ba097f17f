#pragma once

#include <lafem/driver/plan.hpp>
#include <lafem/solver/block_cg.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {

/// One solve in progress, in double precision.
struct Iterate {
  VectorView x;
  VectorView spare;  ///< takes each new x first, and then swaps with it
  VectorView b;
  VectorView r;
  double reference;  ///< the norm that residuals are relative to
  double largest;    ///< of the x that the caller can hold
  double x_norm;
  double residual_norm;
};

struct Narrowness {
  Precision precision;
  bool follows_options;  ///< whether those for GMRES's basis and for the levels still hold
};

/// A plan, set up in one precision. It runs the Krylov method on corrections, inside a loop that recomputes
/// the true residual, which alone can report success.
class Attempt {
 public:
  enum class End { converged, iteration_limit, too_narrow, rounding, failed };

  struct Outcome {
    End end;
    arch::Stop stop;
    double lost = 0;  ///< the share of a residual that rounding took
  };

  /// Builds the hierarchy if it needs one and there is none. Throws Unusable.
  Attempt(const System& system, const SolveOptions& options, const Plan& plan, Narrowness narrowness,
          std::optional<Hierarchy>& hierarchy);

  /// `patience` is in iterations. An iterate that is worse than the one before is kept only with
  /// `keeps_latest`.
  Outcome converge(Iterate& iterate, Index patience, bool keeps_latest, SolveResult& result);

  /// Set up on first use.
  BlockCg& block_cg(int count);

  /// Whether the Krylov method, or its basis, is below double precision. The cycle does not count.
  bool is_narrow() const { return narrow_; }

  const LevelPrecisions& level_precisions() const { return levels_; }

 private:
  std::unique_ptr<Krylov> method() const;
  enum class Correcting { taken, refused, overflowed };
  Correcting take_correction(Iterate& iterate, double unit, bool keeps_worse) const;

  const System& system_;
  const SolveOptions& options_;
  Plan plan_;
  Precision precision_;
  LevelPrecisions levels_;
  Precision basis_;
  bool narrow_;
  std::shared_ptr<const Operator> a_;
  Inverse m_;
  std::unique_ptr<Krylov> krylov_;
  std::map<int, BlockCg> block_methods_;
};

/// The power of two that brings a norm near 1. Scaling by it is exact, and keeps squares in range.
double unit_for(double norm);

}  // namespace lafem::detail
