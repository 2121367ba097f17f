#pragma once

#include <lafem/analysis/floating_parts.hpp>
#include <lafem/driver/plan.hpp>
#include <lafem/driver/renumbering.hpp>
#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// The matrix of a Solver, with what the analysis has found in it, and the matrix that its preconditioner is
/// made from. All is collective.
class System : public ScaledMatrix {
 public:
  /// Throws ArgumentError if the options do not fit the operator. Its rows and vectors may be in another
  /// order than the user's.
  System(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  /// Makes a System that is never renumbered.
  static System in_users_order(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  bool is_renumbered() const { return renumbering_.reorders(); }

  /// Takes new values of both matrices and returns true, if each has the same pattern and is of the same
  /// kind.
  bool refresh(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  /// The option `preconditioner_matrix` if there is one, and else the matrix itself.
  const ScaledMatrix& preconditioner_matrix() const { return separate_ ? *separate_ : *this; }
  bool has_separate_preconditioner_matrix() const { return separate_.has_value(); }

  /// Returns what a choice of plans rests on, as far as the first analysis shows it.
  Situation situation(const SolveOptions& options) const;

  /// Chooses the plans, and leaves in `known` what it has looked at for that.
  Choice choose_plans(const SolveOptions& options, Situation& known) const;

  /// Fills in what takes a walk through the preconditioner's matrix on the host.
  void look_closer(Situation& known) const;

  const Constraints& constraints() const { return *reduction.constraints; }

  /// The user's own matrix, without the scale and with its constraint rows. Only if it has_entries().
  const SplitBlocks& users_entries() const;
  const Operator& users_operator() const { return *given; }

  /// `scale` times the matrix, filtered and reduced.
  std::shared_ptr<const Operator> product(Precision precision) const;

  /// The same in double precision without a copy of the entries, which would not pay for a few products.
  std::shared_ptr<const Operator> stored_product() const;

  /// Whether the filter removes a mean, and so is there to take care of a null space.
  bool filters_null_space() const;

  MatrixFacts facts;
  FloatingParts floating_parts;

  /// The weights' magnitudes bring the rows of `working` to like size. There are none if the rows are so
  /// already, or nothing tells their size.
  std::optional<WorkVector> row_weights;

 private:
  System(const std::shared_ptr<const Operator>& a, const SolveOptions& options, Renumbering order);

  void analyse();

  Renumbering renumbering_;

  std::optional<ScaledMatrix> separate_;
  MatrixFacts separate_facts_;
};

}  // namespace lafem::detail
