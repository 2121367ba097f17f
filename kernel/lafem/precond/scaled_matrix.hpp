#pragma once

#include <lafem/analysis/constraints.hpp>
#include <lafem/analysis/symmetry.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/precond/setup.hpp>

namespace lafem::detail {

/// An operator of the user's, made ready for iterations and preconditioners by one look at it. All is
/// collective.
class ScaledMatrix : public MatrixTraits {
 public:
  /// What becomes of the constraint rows. A part of the user's keeps them, since it stands for the inverse of
  /// the whole matrix.
  struct Reduction {
    std::shared_ptr<Constraints> constraints;  ///< that are cut loose; null keeps all rows as they are
    bool finds_them;                           ///< or else they are another matrix's
  };

  /// The operator is square. The options give its filter, and may give its block size.
  ScaledMatrix(const std::shared_ptr<const Operator>& a, const SolveOptions& options, Reduction how = {});

  /// Takes an operator's values and returns true, if it has the same pattern and is of the same kind.
  bool refresh(const std::shared_ptr<const Operator>& a);

  bool has_entries() const { return working->has_entries(); }

  /// The format of the vectors that go with the matrix in this precision.
  Format vectors(Precision precision) const { return vectors_in(precision, wide); }

  /// The largest sum of a row's magnitudes in the working matrix, without `scale`.
  double largest_row_sum() const { return working->survey.largest_sum.value() / std::abs(scale); }

  /// The name of a row, given by its global index: that, or the user's id.
  Index id_of(Index row) const;

  /// Throws Unusable if a row is empty or not finite. `name` is the matrix's in the message.
  void require_sound_rows(std::string_view name) const;

  Context context;
  Index size;  ///< on this rank
  Ranges rows;
  Format wide;
  Filter filter;
  bool symmetric = true;

  /// The matrix that the iterations use: constrained by the filter, reduced, and multiplied by `scale`, a
  /// power of two that brings it into the range of float and makes a negative diagonal positive.
  std::shared_ptr<SurveyedMatrix> working;

 protected:
  /// Multiplies a matrix-free operator by this, in place of its own scale.
  void scale_matrix_free(double factor);

  std::shared_ptr<const Operator> given;  ///< the user's matrix, for vectors in double precision
  std::optional<SplitBlocks> entries;     ///< of that
  Reduction reduction;

 private:
  void take_values(const std::shared_ptr<const Operator>& a, const std::optional<SplitBlocks>& values);
  void judge_symmetry();

  RowIds ids_;
};

}  // namespace lafem::detail
