#pragma once

#include <lafem/arch/sparse/triangular.hpp>
#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

/// The factors of a matrix whose rows and columns may have been scaled and reordered.
class IncompleteLu final : public ApproximateInverse {
 public:
  /// The old number of each new row or column, and the scale of each old one; none for no change.
  struct Side {
    Array<Column> order;
    Array<double> scales;
  };

  /// Every row stores its diagonal.
  IncompleteLu(CsrStorage factors, Array<Index> diagonals, Side rows = {}, Side columns = {});

  /// Turns a matrix's own values into its ILU(0) factors. Returns the first row with a bad pivot, or -1.
  Index eliminate() const;

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override;

 private:
  CsrStorage factors_;
  Array<Index> diagonals_;
  Side rows_;
  Side columns_;
  TriangleSweep lower_;
  TriangleSweep upper_;
  WorkVector y_;
};

}  // namespace lafem::detail
