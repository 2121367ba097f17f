#pragma once

#include <lafem/precond/ordering/graph.hpp>

namespace lafem::detail::ordering {

/// An order of elimination that keeps the factors sparse: each half of the graph comes before the separator
/// between them, and so on within the halves (George, 1973).
struct Dissection {
  /// A piece of the graph, as a run of `order`: its two halves and then its separator, if it is divided.
  struct Piece {
    Column begin;
    Column separator;  ///< where that starts; for a piece that is not divided, `begin`
    Column end;
    Column left_half = -1;  ///< its place in `pieces`; the right half follows it
  };

  std::vector<Column> order;  ///< the unknowns
  std::vector<Piece> pieces;  ///< the whole comes first

  /// About the flops of a symmetric factorisation. On meshes they are 5 times the sum of the separators'
  /// cubes.
  double flops() const;
};

/// For the pattern of A + A^T. The pieces are divided on all threads, and the result does not depend on their
/// number. Unless it is to `insist`, it returns an empty one where minimum degree would serve better.
Dissection dissect(const Pattern& pattern, bool insist);

/// A dissection as a complete binary tree, from the leaves up to the root and from left to right on each
/// level. The factors are as sparse as by the dissection's own order.
struct Levels {
  std::vector<Column> order;  ///< the unknowns
  std::vector<Column>
      sizes;  ///< how many of them each node has: a leaf a whole piece, and any other its separator
};

Levels by_levels(const Dissection& dissection, int levels);

}  // namespace lafem::detail::ordering
