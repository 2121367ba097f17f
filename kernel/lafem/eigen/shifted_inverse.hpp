#pragma once

#include <lafem/driver/estimate.hpp>
#include <lafem/eigen/eigenproblem.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {

/// The preconditioner of an eigenproblem: about (K - shift M)^-1, up to a factor. All is collective.
class ShiftedInverse {
 public:
  /// `block` vectors are iterated at once. With `is_interior`, the shift lies among the eigenvalues, and only
  /// the direct solver serves. The problem must outlive it.
  ShiftedInverse(const Eigenproblem& problem, const SolveOptions& options, double shift, int block,
                 bool is_interior);

  /// For the problem's new values, on the same pattern. Returns false if it has to be made anew.
  bool refresh();

  void apply(const ColumnsView& z, const ColumnsView& r) const;

  /// x = (K - shift M)^-1 b, to the floor of rounding. It is for an interior shift.
  void solve(const ColumnsView& x, const ColumnsView& b) const;

  /// Changes to the direct solver if that should be quicker than so many further iterations, and returns
  /// whether it did.
  bool change_if_quicker(double iterations_left);

  Preconditioner kind() const { return plans_.front().preconditioner; }

  const double shift;
  std::vector<std::string> notes;

 private:
  const System& system() const { return shifted_ ? *shifted_ : problem_.stiffness; }
  double seconds_of(const Plan& plan, std::optional<double> iterations = {}) const;
  void list_plans();
  void set_up();
  void invert();
  void refine(const VectorView& x, const VectorView& b, const VectorView& r) const;

  const Eigenproblem& problem_;
  SolveOptions options_;
  int block_;
  bool is_interior_;
  std::optional<System> shifted_;  // K, with K - shift M as its preconditioning matrix
  Situation situation_;
  std::vector<Plan> plans_;  // the present one, and those that are left
  std::unique_ptr<Setup> setup_;
  Inverse inverse_;
  SharedOperator matrix_;  // what it inverts, for an interior shift
  mutable std::unique_ptr<Krylov> gmres_;
};

}  // namespace lafem::detail
