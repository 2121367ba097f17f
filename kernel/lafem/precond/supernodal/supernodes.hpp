#pragma once

#include <lafem/precond/ordering/graph.hpp>

namespace lafem::detail::supernodal {

/// The columns of a sparse triangular factor, in groups that have the same rows below the diagonal block and
/// can so be stored as dense matrices. They are in postorder: each follows all of its subtree.
struct Supernodes {
  struct Supernode {
    Column first;               ///< its first column
    Column width;               ///< the number of its columns
    std::vector<Column> below;  ///< the rows after the diagonal block, rising
  };

  std::vector<Column> order;  ///< the unknown of each column
  std::vector<Supernode> list;
};

/// The symbolic factorisation (Liu, Ng and Peyton, 1993) for eliminating the unknowns in about this order.
/// The factor's column for unknown i takes in row i of each pattern. A supernode joins its parent where
/// explicit zeros cost less than an update of its own (Ashcraft and Grimes, 1989).
Supernodes find_supernodes(std::span<const ordering::Pattern> patterns, std::span<const Column> order);

/// The place of each unknown in an order.
std::vector<Column> places_in(std::span<const Column> order);

}  // namespace lafem::detail::supernodal
