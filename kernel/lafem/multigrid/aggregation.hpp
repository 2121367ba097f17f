// One coarsening by smoothed aggregation, all of it in the matrix's Context. An aggregate stays within one
// rank, and its smoothed basis function reaches across.
#pragma once

#include <lafem/multigrid/modes.hpp>
#include <lafem/multigrid/transfer.hpp>

#include <optional>

namespace lafem::detail {

struct Aggregated {
  LocalTransfer prolongation;
  Modes coarse_modes;
  std::optional<NodeMembers> nodes{};  ///< if the prolongation has a row for each of their slots
};

/// The step of Jacobi's method that smooths the basis functions.
struct JacobiStep {
  double largest_eigenvalue;
  std::optional<BlockMatrix> node_inverses{};  ///< in place of the diagonal's
};

/// With the prolongation in the format `values`; nothing if the smoother alone copes with every row.
/// Collective.
///
/// An unknown whose row is far longer than usual is an aggregate of its own, with a basis function that is
/// not smoothed. Else it would couple all of its neighbours' aggregates to each other.
std::optional<Aggregated> aggregate(SurveyedMatrix& a, const JacobiStep& step, const Modes& modes,
                                    double strength, Format values);

}  // namespace lafem::detail
