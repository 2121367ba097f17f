#pragma once

#include <lafem/driver/attempt.hpp>
#include <lafem/util/timer.hpp>

namespace lafem::detail {

/// What stands behind Solver<T>. It tries its plans in turn, and each in ever wider precision. What has
/// worked once is where the next solve starts.
class Driver {
 public:
  Driver(const std::shared_ptr<const Operator>& a, SolveOptions options);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() = default;

  const Context& context() const { return system_.context; }

  void refresh(const std::shared_ptr<const Operator>& a);
  void set_limits(double tolerance, Index max_iterations);

  SolveResult solve(const VectorView& x, const VectorView& b);
  std::vector<SolveResult> solve(const VectorList& x, const VectorList& b);

 private:
  /// Where it stands among its plans.
  struct Choice {
    std::size_t plan = 0;
    Precision precision = Precision::mixed;  ///< until the plan is first set up
    bool follows_options = true;             ///< see Narrowness
  };

  void start_over();
  void end_set_up();
  void set_up(std::vector<std::string>& notes);
  bool step_up(const Attempt::Outcome& outcome, SolveResult& result);
  void converge(Iterate& iterate, SolveResult& result);
  void improve(const VectorView& x, const VectorView& b, SolveResult& result);
  void describe(SolveResult& result) const;
  void check_vectors(const VectorView& x, const VectorView& b) const;

  Timer timer_;  // of the set-up
  SolveOptions options_;
  System system_;
  std::vector<Plan> plans_;
  Choice choice_;
  std::optional<Hierarchy> hierarchy_;
  bool hierarchy_is_stale_ = false;  // its transfers were built for other values
  std::optional<Attempt> attempt_;
  std::optional<Unusable> unusable_;  // why there is no attempt
  std::vector<std::string> first_notes_;
  double setup_seconds_ = 0;
  WorkColumns room_{context(), 0, Format::float64};
};

}  // namespace lafem::detail
