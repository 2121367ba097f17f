#pragma once

#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/solver/working_matrix.hpp>

namespace lafem::detail {

/// A rank's fine rows of a prolongation, or its fine columns of a restriction, with the numbers of the coarse
/// side.
struct LocalTransfer {
  CsrStorage matrix;
  Numbering coarse;
};

/// The way from one level to the next coarser, and back. All is collective.
class Transfer {
 public:
  /// With no restriction, the conjugate transpose serves.
  Transfer(const SplitCsr& fine, const LocalTransfer& p, const std::optional<LocalTransfer>& r);

  std::shared_ptr<const Operator> prolongation(Precision precision) { return prolongation_.in(precision); }
  std::shared_ptr<const Operator> restriction(Precision precision);

  bool is_narrow() const { return p_.matrix.format != wide_format(p_.matrix.format); }

  /// R A P, for matrices of one pattern. `noise` is that of HierarchySettings.
  SplitCsr coarse_matrix(const SplitCsr& a, const VectorView& inverse_diagonal, double noise);

 private:
  LocalTransfer p_;
  LocalTransfer r_;
  WorkingMatrix prolongation_;
  WorkingMatrix own_restriction_;
  std::shared_ptr<const Halo> coarse_halo_;  // null in one process
  std::optional<LocalTransfer> ghosts_p_;    // its rows for A's ghosts
  arch::Galerkin own_product_;
  arch::Galerkin ghost_product_;
};

/// For matrices that are distributed by their rows.
LocalTransfer as_prolongation(const SplitCsr& p);
LocalTransfer as_restriction(const SplitCsr& r);

}  // namespace lafem::detail
