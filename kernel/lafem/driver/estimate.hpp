// What a plan should cost. Times are in seconds on two cores or one data-centre GPU, fitted to finite-element
// systems of 1e4 to 1e6 unknowns. They are right within a factor of two or so, and only their ratios decide.
#pragma once

#include <lafem/driver/plan.hpp>

#include <span>

namespace lafem::detail {

/// Diffusion, and bulky solids with Poisson's ratio 0.3, stay below this softness. A plate of one layer of
/// cells has 6, and a ratio of 0.499 gives 30; multigrid then takes 10 to 30 times the iterations.
inline constexpr double usual_softness = 2.5;

struct Estimate {
  double set_up = 0;  ///< infinite for a last resort, and for factors that cannot be had
  double iteration = 0;
  double iterations = 0;
  double least_bytes = 0;  ///< over all ranks; the direct solver's analysis finds its own

  double seconds() const { return set_up + iterations * iteration; }
};

/// Until the situation has an extent, the direct solver gets the benefit of the doubt: a plane mesh.
Estimate estimate_of(const Plan& plan, const Situation& situation);

/// The time that MUMPS would take, with its ordering.
double host_factor_seconds(const Situation& situation);

/// The iterations that are left until these estimates of the residual reach the goal, at their recent rate.
/// It compares the least values of long stretches, since the residual of CG is not monotone.
double iterations_left(std::span<const double> history, double goal);

}  // namespace lafem::detail
