// Uniform refinement in two steps: new nodes raise the order to 2, and then the cells are split at them.
#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// For each new node, the old ones that it lies amid.
struct Parents {
  std::vector<Index> offsets;
  std::vector<Node> nodes;

  std::span<const Node> operator[](Index node) const {
    return std::span(nodes).subspan(offsets[node], offsets[node + 1] - offsets[node]);
  }
};

/// From order 1. Each new node is numbered just after its lowest parent.
Parents raise_order(Mesh& mesh);

/// From order 2 to order 1, on the same nodes.
void split_cells(Mesh& mesh);

}  // namespace lafem::fem
