#pragma once

#include "space.hpp"

namespace lafem::fem {

/// The directions in which own nodes cannot move, as SlipFilter takes them.
struct Slips {
  std::vector<Index> places;
  std::vector<double> normals;
};

/// Holds the nodes of the selected sides in those sides. Where these meet at a sharp edge or corner, each
/// direction is held. Collective.
Slips slips_in(const Space& space, const Selection& sides, const std::vector<char>& is_fixed);

}  // namespace lafem::fem
