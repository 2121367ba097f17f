#pragma once

#include <lafem/arch/krylov/progress.hpp>
#include <lafem/driver/iterate.hpp>
#include <lafem/driver/precisions.hpp>

#include <span>

namespace lafem::detail {

/// A plan, set up in its precisions. It solves for corrections, and the true residual alone can report
/// success.
class Attempt {
 public:
  enum class End {
    converged,
    iteration_limit,
    too_narrow,  ///< a wider precision may help
    rounding,    ///< nothing can help, since x is as good as double precision allows
    failed,      ///< another plan may help
    too_slow,    ///< another plan should be quicker
  };

  struct Outcome {
    End end;
    arch::Stop stop;
    double lost = 0;  ///< the share of a residual that rounding took

    /// If the attempt has met a null vector, this is the global index of its largest entry.
    Index null_vector_peak = -1;

    /// Whether the residual has a part along that vector, which no x can remove.
    bool is_inconsistent = false;
  };

  /// When an iteration ends without success.
  struct Limits {
    Index patience;  ///< iterations without a new least residual

    /// Whether the last iterate is kept even if it is worse than the one before.
    bool keeps_latest;

    /// The attempt calls this after each iteration, when the result has its estimate.
    std::function<bool()> is_too_slow;
  };

  /// Several right-hand sides, with the room that an Iterate needs.
  struct Batch {
    ColumnsView room;
    std::span<const VectorView> x;
    std::span<const VectorView> b;
    std::span<SolveResult> results;
  };

  Attempt() = default;
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  virtual ~Attempt() = default;

  virtual Outcome converge(Iterate& iterate, const Limits& limits, SolveResult& result) = 0;

  /// Improves all x together for as long as that goes well, if the method can, and counts the iterations. It
  /// judges nothing: the caller then finishes each alone.
  virtual void improve_together(const Batch& batch) = 0;

  /// Whether the Krylov method, or its basis, is below double precision. The preconditioner does not count.
  virtual bool is_narrow() const { return false; }

  /// Whether it goes on past the tolerance, to the floor of rounding.
  virtual bool goes_to_floor() const { return false; }
};

/// The plan's Krylov method, for any preconditioner. The system and the options must outlive it.
std::unique_ptr<Attempt> make_krylov_attempt(const System& system, const SolveOptions& options,
                                             const Plan& plan, const Precisions& precisions,
                                             const Inverse& m);

/// Iterative refinement with factors of the matrix itself. `budget` is the number of iterations that cost as
/// much as factors in double precision would, or 0 if there are no better factors to be had.
std::unique_ptr<Attempt> make_refinement(const System& system, const SolveOptions& options,
                                         const Inverse& factors, Index budget);

/// Counts an iteration, and tells the user's callback of it.
void record_iteration(const System& system, const SolveOptions& options, double estimate,
                      SolveResult& result);

}  // namespace lafem::detail
