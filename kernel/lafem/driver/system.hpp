#pragma once

#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// The matrix of a Solver, the matrix that its preconditioner is made from, and its residuals. All is
/// collective.
class System : public ScaledMatrix {
 public:
  /// The options have been checked against the operator's shape. Throws ArgumentError if the preconditioner
  /// that they name needs more than a matrix-free operator has.
  System(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  /// Takes new values of both matrices and returns true, if each has the same pattern and is of the same
  /// kind.
  bool refresh(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  /// The option `preconditioner_matrix` if there is one, and else the matrix itself.
  const ScaledMatrix& preconditioner_matrix() const { return separate_ ? *separate_ : *this; }
  bool has_separate_preconditioner_matrix() const { return separate_.has_value(); }

  /// r = b - A x in double precision, filtered. Returns its norm, which stands when it is checked in plain
  /// double and when it is checked exactly; unless it is far above `aim`, where rounding does not matter.
  double true_residual(const VectorView& r, const VectorView& x, double x_norm, const VectorView& b,
                       double aim) const;

  /// For a matrix with entries: sizes = |b| + |A| (|x| + least), row by row, and their inverses.
  void residual_sizes(const VectorView& sizes, const VectorView& inverses, const VectorView& x, double least,
                      const VectorView& b) const;

  /// `scale` times the matrix, filtered.
  std::shared_ptr<const Operator> product(Precision precision) const;

 private:
  void adopt_scale();

  std::optional<ScaledMatrix> separate_;
};

}  // namespace lafem::detail
