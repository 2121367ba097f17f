#pragma once

#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

/// The shape of the mesh behind a matrix, by a breadth-first search from one end of its largest connected
/// part (George and Liu, 1978).
struct Extent {
  Index separator;  ///< the unknowns that cut it in halves; a good ordering finds up to 2 times fewer
  Index depth;      ///< the couplings from end to end
};

/// It walks the pattern twice, on the first rank's host. Rows longer than `usual_length` are left out.
/// Collective.
Extent extent_of(const SplitBlocks& a, Index usual_length);

}  // namespace lafem::detail
