#pragma once

#include <lafem/arch/engine/array.hpp>
#include <lafem/container/vector_list.hpp>
#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

/// CG for several right-hand sides, which share their search directions and each reading of the matrix.
///
/// Each step minimises the errors over the directions as they are, through a generalised inverse. So
/// right-hand sides may depend on each other, and residuals may be replaced between steps. The small dense
/// work is done on the host, which waits three times in each step.
class BlockCg {
 public:
  BlockCg(std::shared_ptr<const Operator> a, Inverse m, int count);

  int count() const { return r_.count; }

  /// The caller sets the residuals, best scaled to norms near 1, and takes and clears the solutions.
  const ColumnsView& residuals() const { return r_; }
  const ColumnsView& solutions() const { return x_; }

  void forget_directions() { has_directions_ = false; }

  /// Returns |r|^2 of each, or nothing if the matrix or the preconditioner is not definite.
  std::vector<double> step();

 private:
  using Small = std::vector<Cell>;

  /// X^H Y; Y += X C; and the inverse of P^H A P times a matrix.
  Small gram(const VectorList& x, const VectorList& y, bool hermitian = false) const;
  void add(const VectorList& y, const VectorList& x, const Small& c) const;
  Small times_inverse(const Cell* right, double sign) const;

  std::shared_ptr<const Operator> a_;
  Inverse m_;
  Context context_;
  WorkColumns x_;
  WorkColumns qr_;  // A P, and then the residuals
  ColumnsView q_;
  ColumnsView r_;
  WorkColumns p_;
  WorkColumns z_;
  VectorList x_list_, qr_list_, q_list_, r_list_, p_list_, z_list_;
  Array<Cell> small_;
  Small inverse_;  // of P^H A P
  bool has_directions_ = false;
};

}  // namespace lafem::detail
