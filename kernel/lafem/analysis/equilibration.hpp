#pragma once

#include <lafem/analysis/symmetry.hpp>

namespace lafem::detail {

/// Powers of two, R for the rows and C for the columns, that bring the largest entry in each row and column
/// of R A C near 1. Then the entries fit into float, and thresholds on pivots have a meaning. For a symmetric
/// or Hermitian matrix, R is C (Ruiz, 2001). Any other has its rows scaled and then its columns, which undoes
/// every scaling of the rows. All is collective.
class Equilibration {
 public:
  /// For a square matrix in double precision. It counts as symmetric if it is so up to the relative error
  /// `noise`, after scaling; so a penalty on the diagonal feigns no symmetry.
  Equilibration(const SplitCsr& a, double noise);

  /// R A C, in double or single precision.
  SplitCsr scaled(const SplitCsr& a, Format format) const;

  WorkVector rows;  ///< of doubles
  WorkVector columns;
  Symmetries symmetry;

 private:
  enum class Lines { rows, columns, both };

  /// One pass. Returns whether it has changed a scale.
  bool rescale(const SplitCsr& a, Lines lines);
};

}  // namespace lafem::detail
