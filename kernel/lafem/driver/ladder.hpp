#pragma once

#include <lafem/driver/attempt.hpp>

namespace lafem::detail {

/// A Solver's plans, and where it stands among them. A rung is a plan in its precisions, with the
/// preconditioner's Setup and the Attempt that is made from that. All is collective.
///
/// When an Attempt fails, climb() takes the first of these remedies that applies, and the solve goes on from
/// its x:
///
///   remedy                             after                 if
///   turn the preconditioner's sign     indefinite            it is the user's, and the diagonal is negative
///   weaken the smoother                indefinite            it rests on estimates of eigenvalues
///   step up the precision              too narrow, failed    the method or the preconditioner is narrow
///   build the levels anew              failed                they were built for earlier values
///   take the next plan                 failed                there is one, and this was not a direct solver
///
/// Each applies a bounded number of times, so the climb ends.
class Ladder {
 public:
  using Notes = std::vector<std::string>;

  /// A plan, and its precisions once it has been set up.
  struct Rung {
    std::size_t plan = 0;
    std::optional<Precisions> precisions{};
  };

  /// The system and the options must outlive it.
  Ladder(const System& system, const SolveOptions& options)
      : system_(system), options_(options), plans_(plans_for(system, options)) {}

  /// Sets up the present rung, or the first plan after it that the matrix allows. Returns null if there is
  /// none, and then fault() says why. Throws if the only plan needs more memory than there is, or a library
  /// that is missing.
  Attempt* set_up(Notes& notes);

  /// Null unless the present rung is set up.
  Attempt* attempt() const { return attempt_.get(); }

  /// Drops what was made from the matrix's values, before they change.
  void forget_values() { attempt_ = nullptr; }

  /// The matrix has new values on the same pattern. Returns false if they call for other plans.
  bool refresh();

  /// Returns the remedy in words, or nothing if there is none.
  std::optional<std::string> climb(const Attempt::Outcome& outcome);

  /// After a solve that has failed for good, the next one starts where that one did; but factors are kept.
  const Rung& rung() const { return rung_; }
  void return_to(const Rung& rung);

  const Plan& plan() const { return plans_[rung_.plan]; }
  Precision precision() const;
  bool has_one_plan() const { return plans_.size() == 1; }

  /// Whether nothing but a wider precision is left to try.
  bool is_at_top() const { return rung_.plan + 1 == plans_.size() && !has_stale_levels_; }

  /// Of the latest set-up.
  const SetupReport& report() const { return report_; }
  const std::optional<Unusable>& fault() const { return fault_; }

 private:
  void make_setup();
  void make_attempt(Notes& notes);
  bool is_direct() const { return plan().preconditioner == Preconditioner::direct; }
  std::optional<std::string> remedy_for(const Attempt::Outcome& outcome);
  std::optional<std::string> step_up(bool method_is_too_narrow);
  std::optional<std::string> next_plan();

  const System& system_;
  const SolveOptions& options_;
  std::vector<Plan> plans_;
  Rung rung_;
  std::unique_ptr<Setup> setup_;
  Plan set_up_for_{};
  bool has_stale_levels_ = false;
  std::unique_ptr<Attempt> attempt_;
  SetupReport report_;
  std::optional<Unusable> fault_;
};

}  // namespace lafem::detail
