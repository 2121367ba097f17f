// One coarsening by smoothed aggregation, all of it in the matrix's Context. An aggregate stays within one
// rank, and its smoothed basis function reaches across.
#pragma once

#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/multigrid/transfer.hpp>

#include <optional>

namespace lafem::detail {

/// Near-null-space vectors, row by row, for a level with `side` unknowns at each node.
struct Modes {
  int side;
  int count;
  std::optional<WorkVector> entries;  ///< none for a single mode of ones

  /// One for each of a node's unknowns.
  static Modes constant(const Context& context, Index rows, int side, Format format);
};

struct Aggregated {
  LocalTransfer prolongation;
  Modes coarse_modes;
};

/// Nothing if the smoother alone copes with every row. Uses up the modes. Collective.
std::optional<Aggregated> aggregate(const SplitCsr& a, const VectorView& inverse_diagonal,
                                    double largest_eigenvalue, const Modes& modes, double strength);

}  // namespace lafem::detail
