#pragma once

#include <lafem/runtime/context.hpp>

#include <span>
#include <vector>

namespace lafem {

/// The translations and rotations of nodes in 2 or 3 dimensions, whose coordinates come one node after the
/// other.
std::vector<std::vector<double>> rigid_body_modes(std::span<const double> coordinates, int dimensions);

/// The translations and rotations of each rank's own nodes, with one centre of rotation for all. Collective.
std::vector<std::vector<double>> rigid_body_modes(const Context& context, std::span<const double> coordinates,
                                                  int dimensions);

}  // namespace lafem
