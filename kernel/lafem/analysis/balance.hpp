#pragma once

#include <lafem/analysis/nodes.hpp>

namespace lafem::detail {

/// What a sample of the rows shows of the constants in each of a node's components.
struct Balance {
  /// Collective. The nodes have up to 8 unknowns.
  Balance(const SplitBlocks& a, const Nodes& nodes);

  std::vector<int> components;  ///< those in which alone a constant is a null vector of most rows
  bool is_mixed;                ///< whether most rows are coupled to another component than their own
};

}  // namespace lafem::detail
