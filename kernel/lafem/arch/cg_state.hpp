// The scalars of the conjugate gradient method, and the decision to stop: both stay on the device.
#pragma once

#include <lafem/arch/engine/for_each.hpp>

namespace lafem::detail::arch {

enum class CgStop : int {
  running,  ///< zero, so that the word can halt a Queue
  reached_target,
  iteration_limit,
  indefinite,  ///< a step length that is not positive
  not_finite,
  diverged,     ///< growth that takes a condition number beyond 1e13
  no_progress,  ///< out of patience
};

struct CgState {
  double target;   ///< for |r|^2
  Index limit;     ///< on iterations
  Index patience;  ///< iterations without a new least rho

  Cell rho{};       ///< <r, z>
  Cell next_rho{};  ///< the same after this iteration's update of r
  Cell pq{};        ///< <p, A p>
  Cell squares{};   ///< |r|^2
  double least_rho = 0;
  Index least_at = 0;
  Index iterations = -1;  ///< the start counts as one
  int stop = 0;           ///< a CgStop
};

/// Closes an iteration, or the start.
struct CgAdvance {
  static constexpr const char* name = "cg_advance";
  CgState* state;
  const Cell* next_rho;  ///< state->next_rho or, with no preconditioner, state->squares

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    CgState& s = *state;
    const bool stepped = ++s.iterations > 0;
    const double step = s.rho.re / s.pq.re;
    s.rho = *next_rho;
    if (!stepped || magnitude(s.rho.re) < s.least_rho) {
      s.least_rho = magnitude(s.rho.re);
      s.least_at = s.iterations;
    }
    s.stop = static_cast<int>(verdict(s, stepped && (step <= 0 || s.pq.re == 0)));
  }

  static LAFEM_HOST_DEVICE CgStop verdict(const CgState& s, bool bad_step) {
    if (s.squares.re <= s.target) return CgStop::reached_target;
    if (bad_step) return CgStop::indefinite;
    if (!is_finite(s.squares) || !is_finite(s.rho)) return CgStop::not_finite;
    // The error's energy norm only falls, which bounds rho's growth by the condition number. The bound stays
    // well below 1 / roundoff, where rounding stalls the growth and a singular system would iterate on.
    if (magnitude(s.rho.re) > s.least_rho * 0x1p44) return CgStop::diverged;
    if (s.iterations - s.least_at > s.patience) return CgStop::no_progress;
    return s.iterations >= s.limit ? CgStop::iteration_limit : CgStop::running;
  }
};

}  // namespace lafem::detail::arch
