#pragma once

#include "space.hpp"

namespace lafem::fem {

/// Holds the nodes of the selected sides in those sides. Where these meet at a sharp edge or corner, each
/// direction is held. Collective.
SlipFilter slip_filter(const Space& space, const Selection& sides, const std::vector<char>& is_fixed);

}  // namespace lafem::fem
