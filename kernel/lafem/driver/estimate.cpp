#include <lafem/driver/estimate.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

using enum Preconditioner;

/// A piece of work that is linear in the matrix's size.
struct Linear {
  double per_entry;
  double per_row;

  double of(const MatrixFacts& facts) const {
    return per_entry * double(facts.nonzeros) + per_row * double(facts.rows);
  }
};

constexpr Linear multigrid_set_up{50e-9, 400e-9};
constexpr Linear multigrid_iteration{1.5e-9, 15e-9};
constexpr Linear field_split_set_up{50e-9, 500e-9};
constexpr Linear field_split_iteration{1.2e-9, 35e-9};
constexpr Linear jacobi_iteration{0.5e-9, 3e-9};
constexpr Linear ilu_set_up{70e-9, 0};
constexpr Linear ilu_iteration{4e-9, 0};
constexpr Linear factor_overhead{40e-9, 2.2e-6};      // the ordering, the small fronts and the substitutions
constexpr Linear supernodal_overhead{22e-9, 1.2e-6};  // the same for lafem's own factors
constexpr Linear gpu_factor_overhead{0, 2e-6};        // nearly all of it is the ordering, on the host

// In bytes.
constexpr Linear vector_bytes{0, 24};
constexpr Linear multigrid_bytes{4, 64};
constexpr Linear gmres_bytes{16, 400};
constexpr Linear ilu_bytes{12, 24};

constexpr double host_flops = 1e11;
constexpr double seconds_per_factor_entry = 15e-9;

// In a solid, the fronts of middle size take so long for each row and for the root of the largest separator.
// lafem's own factors take about half of that, but win no close contest with so much more memory.
constexpr double middle_front_seconds = 0.35e-6;

constexpr double gpu_flops = 1e13;
constexpr double gpu_speedup = 100;  // of a sweep through memory
constexpr double gpu_iteration_latency = 1e-4;
constexpr double gpu_set_up_latency = 4e-3;
constexpr double gpu_factor_latency = 30e-3;

/// The flops of LU and of complex numbers are 2 and 4 times those of a real Cholesky factorisation, but the
/// ordering's time is the same. A saddle point's pivots are put off, which makes the fronts larger.
double factor_weight(const MatrixFacts& facts, bool pivots) {
  return (facts.hermitian || facts.symmetric ? 1 : 1.5) *
         (facts.is_complex ? 2.5 : (pivots && !facts.field_rows.empty() ? 1.7 : 1));
}

double separator_of(const Situation& situation) {
  return situation.extent ? double(situation.extent->separator) : std::sqrt(double(situation.facts.rows));
}

/// A plane mesh has separators of a few times the root of its size.
bool is_plane(const Situation& situation) {
  return abs2(separator_of(situation)) <= 6 * double(situation.facts.rows);
}

/// Nested dissection takes about 10 s^3 flops for a separator of s (George, 1973). In a solid, the separators
/// of the lower levels add more, and the breadth-first search overstates s.
double dissection_flops(const Situation& situation) {
  return (is_plane(situation) ? 10 : 0.5) * std::pow(separator_of(situation), 3);
}

double seconds_on_host(const Situation& situation, bool pivots) {
  const MatrixFacts& facts = situation.facts;
  const double middle_fronts =
      is_plane(situation) ? 0
                          : middle_front_seconds * double(facts.rows) * std::sqrt(separator_of(situation));
  return factor_weight(facts, pivots) *
         ((pivots ? factor_overhead : supernodal_overhead).of(facts) +
          (middle_fronts + dissection_flops(situation) / host_flops) / situation.ranks);
}

/// After the analysis, which has taken about half of the overhead.
double remaining_seconds(const Situation& situation, const DirectCost& known) {
  const double filling = seconds_per_factor_entry * double(known.factor_entries);
  if (known.library == "cuDSS") return known.flops / gpu_flops + filling / gpu_speedup;
  const bool pivots = known.library == "MUMPS";
  return factor_weight(situation.facts, pivots) *
             (pivots ? factor_overhead : supernodal_overhead).of(situation.facts) / 2 +
         (filling + known.flops / host_flops) / situation.ranks;
}

double factor_seconds(const Situation& situation) {
  if (!situation.can_factor) return HUGE_VAL;
  if (situation.factors) return remaining_seconds(situation, *situation.factors);
  if (!situation.factors_on_gpu) return seconds_on_host(situation, situation.pivots_on_host);
  return gpu_factor_latency + gpu_factor_overhead.of(situation.facts) +
         factor_weight(situation.facts, true) * dissection_flops(situation) / gpu_flops;
}

double multigrid_iterations(const Situation& situation) {
  const MatrixFacts& facts = situation.facts;
  if (situation.may_be_solid())
    return (situation.has_modes ? 35 : 45) *
           std::clamp(std::pow(situation.softness / usual_softness, 1.5), 1.0, 20.0);
  if (facts.block_size > 1) return situation.has_modes ? 45 : 120;
  return facts.diffusive || (situation.softness > 0 && situation.softness <= usual_softness) ? 30 : 75;
}

/// Without coarse levels, news has to cross the mesh several times; unless the diagonal dominates.
double one_level_iterations(const Situation& situation) {
  const MatrixFacts& facts = situation.facts;
  const double depth =
      situation.extent ? double(situation.extent->depth) : 1.3 * std::cbrt(double(facts.rows));
  const double crossings = (situation.has_local_null_vectors ? 20 : (facts.is_complex ? 30 : 5)) * depth;
  const double contraction = facts.sum_over_diagonal - 1;
  return contraction > 0 && contraction < 1 ? std::min(crossings, std::log(1e-8) / std::log(contraction))
                                            : crossings;
}

/// For real numbers on one rank's CPU, and one product in each iteration.
Estimate basic_estimate(const Plan& plan, const Situation& situation) {
  const MatrixFacts& facts = situation.facts;
  if (plan.preconditioner == multigrid && situation.is_scalar_flow())  // its levels shrink by only half
    return {6 * multigrid_set_up.of(facts), 3.5 * multigrid_iteration.of(facts), 25,
            8 * multigrid_bytes.of(facts)};
  if (plan.preconditioner == multigrid) {
    const double blocks =
        facts.block_size == 1 || (situation.may_be_solid() && situation.has_modes) ? 1 : 1.8;
    return {blocks * multigrid_set_up.of(facts), multigrid_iteration.of(facts),
            multigrid_iterations(situation), multigrid_bytes.of(facts)};
  }
  if (plan.preconditioner == field_split)  // GMRES's own work is most of what each row adds
    return {field_split_set_up.of(facts), field_split_iteration.of(facts), facts.hermitian ? 32.0 : 80.0,
            gmres_bytes.of(facts)};
  if (plan.preconditioner == auxiliary_space)
    return {2 * multigrid_set_up.of(facts), 2.5 * multigrid_iteration.of(facts),
            facts.hermitian ? 25.0 : 45.0, 3 * multigrid_bytes.of(facts)};
  if (plan.preconditioner == ilu0 || plan.preconditioner == ilu)
    return {ilu_set_up.of(facts), ilu_iteration.of(facts), one_level_iterations(situation) / 3,
            ilu_bytes.of(facts)};
  return {0, jacobi_iteration.of(facts), one_level_iterations(situation), vector_bytes.of(facts)};
}

}  // namespace

double host_factor_seconds(const Situation& situation) { return seconds_on_host(situation, true); }

Estimate estimate_of(const Plan& plan, const Situation& situation) {
  if (plan.preconditioner == direct) return {factor_seconds(situation)};
  Estimate estimate = basic_estimate(plan, situation);
  const bool is_on_gpu =
      situation.iterates_on_gpu && plan.preconditioner != ilu0 && plan.preconditioner != ilu;
  const double weight =
      (situation.facts.is_complex ? 2.0 : 1.0) / situation.ranks / (is_on_gpu ? gpu_speedup : 1);
  estimate.set_up = weight * estimate.set_up + (is_on_gpu ? gpu_set_up_latency : 0);
  // BiCGStab has two products in an iteration, and COCG takes as many in all.
  const double products = plan.method == Method::bicgstab ||
                                  (plan.method == Method::cocg && plan.preconditioner != auxiliary_space)
                              ? 2
                              : 1;
  estimate.iteration = products * (weight * estimate.iteration + (is_on_gpu ? gpu_iteration_latency : 0));
  if (plan.is_last_resort) estimate.set_up = HUGE_VAL;
  return estimate;
}

double iterations_left(std::span<const double> history, double goal) {
  const std::size_t quarter = history.size() / 4;
  if (quarter == 0) return 0;
  const double early = std::ranges::min(history.subspan(history.size() - 3 * quarter, quarter));
  const double late = std::ranges::min(history.last(quarter));
  if (late <= goal) return 0;
  return late < early ? 2 * double(quarter) * std::log(late / goal) / std::log(early / late) : HUGE_VAL;
}

}  // namespace lafem::detail
