#pragma once

#include <lafem/multigrid/aggregation.hpp>

namespace lafem::detail {

/// aggregate() for several unknowns at a node, or several modes. All patterns are found for whole nodes.
std::optional<Aggregated> aggregate_nodes(SurveyedMatrix& a, const JacobiStep& step, const Nodes& layout,
                                          const WorkVector& modes, int count, double strength);

}  // namespace lafem::detail
