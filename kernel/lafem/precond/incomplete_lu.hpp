#pragma once

#include <lafem/arch/engine/work_vector.hpp>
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

  /// Room for the ILU(0) factors of matrices with this pattern; and the factors of one. They throw Unusable.
  static std::shared_ptr<IncompleteLu> on_pattern_of(const CsrStorage& a);
  void eliminate(const CsrStorage& a);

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

/// ILU with a threshold and pivoting. It takes vectors in double precision.
Inverse make_threshold_ilu(const CsrStorage& a, double drop_tolerance, double fill);

}  // namespace lafem::detail
