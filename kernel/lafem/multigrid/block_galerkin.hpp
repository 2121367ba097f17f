#pragma once

#include <lafem/multigrid/node_members.hpp>

namespace lafem::detail {

/// P^T A P of a rank's own part, where all three consist of dense blocks: the patterns are those of the
/// nodes, and the arithmetic is on whole blocks. It serves any number of times for new values of A.
class BlockGalerkin {
 public:
  /// Whether there are kernels for this prolongation.
  static bool suits(const BlockMatrix& p);

  /// P has a row for each of the nodes' slots, and may be in single precision.
  BlockGalerkin(NodeMembers nodes, const BlockMatrix& p) : nodes_(std::move(nodes)), p_(p), r_(p.adjoint()) {}

  const BlockMatrix& restriction() const { return r_; }

  BlockMatrix operator()(WorkingMatrix& a);

 private:
  NodeMembers nodes_;
  BlockMatrix p_;
  BlockMatrix r_;
  std::optional<CsrStorage> image_;  // the patterns of A P and of the result
  std::optional<CsrStorage> coarse_;
};

}  // namespace lafem::detail
