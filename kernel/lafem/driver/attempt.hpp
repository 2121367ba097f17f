#pragma once

#include <lafem/arch/krylov/progress.hpp>
#include <lafem/driver/iterate.hpp>
#include <lafem/driver/plan.hpp>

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
  };

  struct Outcome {
    End end;
    arch::Stop stop;
    double lost = 0;  ///< the share of a residual that rounding took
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

  /// It gives up after `patience` iterations without a new least residual. If it fails, an iterate that is
  /// worse than the one before is kept only with `keeps_latest`.
  virtual Outcome converge(Iterate& iterate, Index patience, bool keeps_latest, SolveResult& result) = 0;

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
