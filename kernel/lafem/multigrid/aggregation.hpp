// One coarsening by smoothed aggregation, all of it in the matrix's Context. An aggregate stays within one
// rank, and its smoothed basis function reaches across.
#pragma once

#include <lafem/analysis/nodes.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/multigrid/transfer.hpp>

#include <optional>

namespace lafem::detail {

/// Near-null-space vectors, row by row, for a level with these nodes.
struct Modes {
  Nodes nodes;
  int count;
  std::optional<WorkVector> entries;  ///< none for a single mode of ones

  /// One for each of a node's unknowns, or for that one alone.
  static Modes constant(const Context& context, Index rows, const Nodes& nodes, Format format,
                        std::optional<int> component = std::nullopt);
};

struct Aggregated {
  LocalTransfer prolongation;
  Modes coarse_modes;
  std::optional<BlockGalerkin> galerkin{};
};

/// The step of Jacobi's method that smooths the basis functions.
struct JacobiStep {
  double largest_eigenvalue;
  std::optional<CsrStorage> node_inverses{};  ///< in place of the diagonal's
};

/// Nothing if the smoother alone copes with every row. Collective.
///
/// An unknown whose row is far longer than usual is an aggregate of its own, with a basis function that is
/// not smoothed. Else it would couple all of its neighbours' aggregates to each other.
std::optional<Aggregated> aggregate(const SurveyedMatrix& a, const JacobiStep& step, const Modes& modes,
                                    double strength);

}  // namespace lafem::detail
