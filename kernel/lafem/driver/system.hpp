#pragma once

#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/hierarchy.hpp>

namespace lafem::detail {

/// The matrix of a Solver, and what one look at it has found.
class System {
 public:
  /// Throws if the options do not fit the operator.
  System(const std::shared_ptr<const Operator>& a, const SolveOptions& options);

  /// Takes an operator's values and returns true, if it has the same pattern and is of the same kind.
  bool refresh(const std::shared_ptr<const Operator>& a);

  /// r = b - A x in double precision, filtered. Returns its norm, which stands when it is checked in plain
  /// double and when it is checked exactly; unless it is far above `aim`, where rounding does not matter.
  double true_residual(const VectorView& r, const VectorView& x, double x_norm, const VectorView& b,
                       double aim) const;

  /// `scale` times the matrix, filtered.
  std::shared_ptr<const Operator> product(Precision precision) const;

  /// Of the vectors that go with it.
  Format vectors(Precision precision) const { return compute_format(values_in(precision, wide)); }

  /// The relative error of a sum of many entries.
  double noise() const { return format == wide ? 1e-11 : 1e-5; }

  /// The name of a row, given by its global index: that, or the user's id. Collective.
  Index id_of(Index row) const;

  Context context;
  Index size;  ///< on this rank
  Ranges rows;
  Format format;
  Format wide;
  Filter filter;
  int block_size = 1;
  bool hermitian = true;

  /// The matrix that the iterations use: constrained by the filter, and multiplied by a power of two that
  /// brings it into the range of float and makes a negative diagonal positive. Null for a matrix-free
  /// operator.
  std::shared_ptr<SurveyedMatrix> working;
  double scale = 1;

 private:
  void take_values(const SplitCsr& entries);
  bool looks_hermitian() const;

  std::shared_ptr<const Operator> given_;
  std::optional<SplitCsr> entries_;
  RowIds ids_;
};

}  // namespace lafem::detail
