#pragma once

#include <lafem/arch/sparse/survey.hpp>
#include <lafem/container/filter.hpp>
#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

/// The rows of a matrix that only prescribe their unknown, or are empty. A solver iterates on the other rows,
/// the equations, and sets these unknowns anew after each correction. That is a block Gauss-Seidel step on
/// the whole system: exact for identity rows, and for penalties wrong by the share `coupling`. All is
/// collective.
class Constraints {
 public:
  /// Makes an empty set of constraints.
  Constraints() = default;

  /// For a matrix in double precision that the filter has constrained. It finds none if the filter does more
  /// than fix unknowns, since that would move the prescribed ones. Rows that only have a diagonal count as
  /// equations if the matrix has no others.
  Constraints(const SplitBlocks& a, const WorkVector& inverse_diagonal, const arch::RowSurvey& survey,
              const Filter& filter);

  /// The number of these rows, over all ranks.
  Index count() const { return identity_rows + penalty_rows + empty_rows; }
  bool any() const { return count() > 0; }

  /// A copy of a matrix with these rows and columns cut loose. Their diagonal entries are like the equations'
  /// in size and sign.
  SplitBlocks cut_from(const SplitBlocks& a) const;

  /// Gives the prescribed unknowns the values that their rows of A x = b ask for.
  void impose(const SplitBlocks& a, const VectorView& x, const VectorView& b) const;

  /// Sets a vector's entries in these rows to zero.
  void clear(const Queue& queue, const VectorView& v) const;

  /// The global index of the first empty row in which the residual exceeds the bound, or -1.
  Index find_violated(const SplitBlocks& a, const VectorView& r, double bound) const;

  Index identity_rows = 0;
  Index penalty_rows = 0;
  Index empty_rows = 0;
  Index first_empty_row = -1;
  double coupling = 0;

 private:
  Array<Column> kinds_;  // of each row, and then of each ghost
  Array<Column> rows_;   // this rank's
  Array<Cell> values_;   // room for one for each of those
  double diagonal_ = 1;
};

}  // namespace lafem::detail
