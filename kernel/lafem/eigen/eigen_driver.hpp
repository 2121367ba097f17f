#pragma once

#include <lafem/eigen/eigen_solver.hpp>
#include <lafem/eigen/lobpcg.hpp>
#include <lafem/util/timer.hpp>

namespace lafem::detail {

/// What stands behind EigenSolver<T>: it decides when LOBPCG stops, and when it gets another preconditioner.
/// All is collective.
template <class T>
class EigenDriver {
 public:
  EigenDriver(const SharedOperator& k, SharedOperator m, EigenOptions options);

  const Context& context() const { return problem_.stiffness.context; }

  /// A null M keeps the earlier one.
  void refresh(const SharedOperator& k, const SharedOperator& m);

  EigenResult<T> solve();

 private:
  struct Course;

  std::span<const RitzPair> wanted_pairs() const { return std::span(method_.pairs()).first(options_.count); }

  /// How far a pair is from its end: 1 or less once it meets the tolerance, or is at the floor of rounding.
  double distance(const RitzPair& pair) const;
  double distance() const;
  std::vector<int> active_pairs() const;

  void make_preconditioner(double shift);
  void keep_shift_below_values();
  void keep_shift_off_values();
  void start();
  void advance();
  void renew_if_needed(Course& course);
  void weigh_other_preconditioner(Course& course, EigenResult<T>& result);
  SolveStatus iterate(EigenResult<T>& result);
  void write_pairs(EigenResult<T>& result);
  void write_verdict(SolveStatus end, EigenResult<T>& result) const;

  Timer timer_;  // of the set-up
  EigenOptions options_;
  SharedOperator m_;
  Eigenproblem problem_;
  int block_;
  std::optional<double> target_;
  Lobpcg<Number<T>> method_;
  std::unique_ptr<Lobpcg<Number<T>>> inverted_;  // with a target it does the work, and the other only judges
  std::unique_ptr<ShiftedInverse> preconditioner_;
  bool is_set_up_ = true;
  double floor_margin_ = 1;
  double setup_seconds_ = 0;
};

}  // namespace lafem::detail
