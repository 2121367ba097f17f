#pragma once

#include <lafem/multigrid/node_members.hpp>

namespace lafem::detail {

/// P^T A P of a rank's own block, where all three consist of dense blocks: the patterns are those of the
/// nodes, and the arithmetic is on whole blocks. It serves any number of times for new values of A.
class BlockGalerkin {
 public:
  /// Whether there are kernels for a real matrix with these nodes, and so many unknowns at each coarse one.
  static bool suits(const NodeMembers& nodes, int coarse_size);

  /// With the patterns of the blocks of A and P.
  BlockGalerkin(NodeMembers nodes, int coarse_size, const CsrStorage& a, const CsrStorage& p);

  /// R is the transpose of P, and both may be in single precision.
  CsrStorage operator()(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p) const;

 private:
  NodeMembers nodes_;
  int coarse_size_;
  CsrStorage a_;
  CsrStorage p_;
  CsrStorage r_;
  CsrStorage image_;  // A P
  CsrStorage coarse_;
};

}  // namespace lafem::detail
