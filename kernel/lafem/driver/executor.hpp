#pragma once

#include <lafem/driver/attempt.hpp>
#include <lafem/driver/estimate.hpp>
#include <lafem/precond/direct/direct_setup.hpp>

namespace lafem::detail {

/// Carries out a Solver's plans: it holds the present one in its precisions, with the preconditioner's Setup
/// and the Attempt that is made from that. All is collective.
///
/// When an Attempt ends without success, remedy() takes the first of these that applies, and the solve goes
/// on from its x:
///
///   remedy                          after               if
///   turn the preconditioner's sign  indefinite          it is the user's, and the diagonal is negative
///   weaken the smoother             indefinite          it rests on estimates of eigenvalues
///   step up the precision           too narrow, failed  the method or the preconditioner is narrow
///   build the levels anew           failed, too slow    they were built for earlier values
///   take the cheapest other plan    too slow            a closer look confirms that it is cheaper
///   take the next plan              failed              there is one, and this was not a direct solver
///
/// Each applies a bounded number of times, so a solve ends.
class Executor {
 public:
  using Notes = std::vector<std::string>;

  /// A plan, and its precisions once it has been set up.
  struct Position {
    std::size_t plan = 0;
    std::optional<Precisions> precisions{};
  };

  /// The system and the options must outlive it.
  Executor(const System& system, const SolveOptions& options)
      : system_(system), options_(options), plans_(system.choose_plans(options, situation_).plans) {}

  /// Sets up the present plan, or the first after it that the matrix allows. Returns null if there is none,
  /// and then fault() says why. Throws if the last plan needs more memory than there is, or a library that
  /// is missing.
  Attempt* set_up(Notes& notes);

  /// The attempt is null unless the present plan is set up.
  Attempt* attempt() const { return attempt_.get(); }

  /// Runs the attempt. It is ended as too slow once the work that is left, at its rate so far, exceeds
  /// another plan's.
  Attempt::Outcome run(Iterate& iterate, SolveResult& result);

  /// Takes a remedy after a run that has not succeeded, and notes the change. Returns false if nothing is
  /// left to try.
  bool remedy(const Attempt::Outcome& outcome, SolveResult& result);

  /// Drops what was made from the matrix's values, before they change.
  void forget_values();

  /// The matrix has new values on the same pattern. Returns false if the present plan no longer suits them.
  bool refresh();

  /// After a solve that has failed for good, the next one starts where that one did; but factors are kept.
  const Position& position() const { return position_; }
  void return_to(const Position& position);

  const Plan& plan() const { return plans_[position_.plan]; }
  Precision precision() const;

  /// The report and the fault are those of the latest set-up.
  const SetupReport& report() const { return report_; }
  const std::optional<Unusable>& fault() const { return fault_; }

  /// Whether the matrix was seen to be like curl-curl.
  bool has_local_null_vectors() const { return situation_.has_local_null_vectors; }

  /// Why the direct solver could not be used, if it was wanted.
  const std::string& refusal() const { return refusal_; }

 private:
  void require_room() const;
  void make_setup();
  void make_attempt(Notes& notes);

  void refuse(const Plan& plan, const std::string& reason, Notes& notes);
  bool is_direct() const { return plan().preconditioner == Preconditioner::direct; }

  Estimate own_estimate() const;
  Index patience() const;
  double rival_seconds();
  bool is_too_slow(std::span<const double> history, double goal);
  void look_closer_at_factors(Notes& notes);

  std::optional<std::string> remedy_for(const Attempt::Outcome& outcome);
  std::optional<std::string> step_up(bool method_is_too_narrow);
  std::optional<std::string> next_plan();

  const System& system_;
  const SolveOptions& options_;
  Situation situation_;
  std::vector<Plan> plans_;
  Position position_;
  std::unique_ptr<Setup> setup_;
  Plan set_up_for_{};
  bool has_stale_levels_ = false;
  std::size_t most_iterations_ = 0;  // of a run that this set-up has finished while it was fresh
  std::unique_ptr<Attempt> attempt_;
  SetupReport report_;
  std::optional<Unusable> fault_;
  std::string refusal_;

  double seconds_left_ = 0;             // of the run that was too slow
  std::unique_ptr<DirectSetup> rival_;  // analysed, to compare with that
};

}  // namespace lafem::detail
