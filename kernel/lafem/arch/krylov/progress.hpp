// What every Krylov method keeps on the device, where the decision to stop is taken too.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/krylov/steps.hpp>

namespace lafem::detail::arch {

enum class Stop : int {
  running,  ///< zero, so that the word can halt a Queue
  reached_target,
  iteration_limit,
  indefinite,  ///< the matrix or the preconditioner, where the method needs it definite
  not_finite,
  diverged,     ///< growth that takes a condition number beyond 1e13
  no_progress,  ///< out of patience
  restart,      ///< the basis is full, or a division by zero lies ahead
  abandoned,    ///< by the host, for something quicker
};

/// All of |r|^2.
struct Goal {
  double start;
  double target;
  double fall;     ///< from the largest value on the way; reaching this is as good as the target
  Index limit;     ///< on iterations
  Index patience;  ///< iterations that gain less than a hundredth

  /// If given, the method also gives up once it is clear that it will need more iterations than this.
  Index budget = 0;
};

struct Progress {
  /// So many iterations' |r|^2 are kept.
  static constexpr int memory = 8;

  Goal goal;
  double peak = goal.start;
  Index iterations = 0;
  double least = 0;
  Index least_at = 0;
  double recent[memory]{};
  int stop = 0;  ///< a Stop

  LAFEM_HOST_DEVICE double squares() const {
    return iterations > 0 ? recent[(iterations - 1) % memory] : goal.start;
  }
  LAFEM_HOST_DEVICE bool has_reached(double value) const {
    return value <= larger(goal.target, goal.fall * peak);
  }

  /// Closes an iteration. `measure` is the norm of r in which the method makes its progress.
  LAFEM_HOST_DEVICE void close(double new_squares, double measure, Stop trouble = Stop::running) {
    recent[iterations++ % memory] = new_squares;
    if (iterations == 1 || measure < 0.99 * least) {
      least = measure;
      least_at = iterations;
    }
    stop = static_cast<int>(verdict(new_squares, measure, trouble));
    peak = larger(peak, new_squares);
  }

 private:
  /// By the mean rate so far, from the third iteration on; a Krylov method may yet go twice as fast.
  LAFEM_HOST_DEVICE bool overruns_budget(double new_squares) const {
    return goal.budget > 0 && iterations >= 3 &&
           2 * __builtin_log(goal.start / new_squares) * double(goal.budget) <
               __builtin_log(goal.start / goal.target) * double(iterations);
  }

  LAFEM_HOST_DEVICE Stop verdict(double new_squares, double measure, Stop trouble) const {
    if (has_reached(new_squares)) return Stop::reached_target;
    if (trouble != Stop::running && trouble != Stop::restart) return trouble;
    if (!is_finite(new_squares) || !is_finite(measure)) return Stop::not_finite;
    // In CG the error's energy norm only falls, which bounds the growth by the condition number. The bound
    // stays well below 1 / roundoff, where rounding stalls the growth and a singular system would iterate on.
    if (measure > least * 0x1p44) return Stop::diverged;
    if (iterations - least_at > goal.patience || overruns_budget(new_squares)) return Stop::no_progress;
    return iterations >= goal.limit ? Stop::iteration_limit : trouble;
  }
};

}  // namespace lafem::detail::arch
