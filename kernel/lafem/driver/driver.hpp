#pragma once

#include <lafem/driver/executor.hpp>
#include <lafem/util/timer.hpp>

namespace lafem::detail {

/// What stands behind Solver<T>: it has the Executor run each solve, and writes the result. What has worked
/// once is where the next solve starts.
class Driver {
 public:
  Driver(const std::shared_ptr<const Operator>& a, SolveOptions options);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() = default;

  const Context& context() const { return system_.context; }

  /// Without a new preconditioning matrix, that of the options is read again.
  void refresh(const std::shared_ptr<const Operator>& a, const AnyOperator* preconditioner_matrix);
  void set_limits(double tolerance, Index max_iterations);

  SolveResult solve(const VectorView& x, const VectorView& b);
  std::vector<SolveResult> solve(const VectorList& x, const VectorList& b);

 private:
  Executor& executor();
  void set_up();
  std::vector<SolveResult> solve_all(const std::vector<VectorView>& x, const std::vector<VectorView>& b);
  std::vector<SolveResult> solve_renumbered(const std::vector<VectorView>& x,
                                            const std::vector<VectorView>& b);
  void improve(const VectorView& x, const VectorView& b, SolveResult& result);
  std::optional<Attempt::Outcome> converge(Iterate& iterate, SolveResult& result);
  void describe(SolveResult& result);
  void add_notes(SolveResult& result);
  void check_vectors(const VectorView& x, const VectorView& b) const;

  Timer timer_;  // of the set-up
  SolveOptions options_;
  System system_;
  std::unique_ptr<Executor> executor_;  // null after a refresh that has thrown
  Executor::Notes first_notes_;
  double setup_seconds_ = 0;
  WorkColumns room_{context(), 0, Format::float64};
};

}  // namespace lafem::detail
