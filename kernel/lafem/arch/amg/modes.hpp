// Near-null-space vectors, called modes, which are stored row by row; and the rotations of solids.
#pragma once

#include <lafem/arch/amg/node_blocks.hpp>

namespace lafem::detail::arch {

/// Each unknown's node and component.
struct NodeComponents {
  NodeSlots nodes;
  const Column* components;  ///< null if the unknowns come node by node

  LAFEM_HOST_DEVICE int of(Index row) const {
    return components != nullptr ? components[row] : nodes.slot(nodes.node(row), row);
  }

  /// A vector's entry for one component of a row's node, or zero if the node lacks it.
  LAFEM_HOST_DEVICE double beside(const double* v, Index row, int component) const {
    const Index node = nodes.node(row);
    if (components == nullptr) return v[nodes.unknown(node, component)];
    for (int slot = 0; slot < nodes.count(node); ++slot) {
      if (components[nodes.unknown(node, slot)] == component) return v[nodes.unknown(node, slot)];
    }
    return 0;
  }
};

/// The first `constants` modes are 1 in one component each, from the `first` on, and 0 elsewhere. The others
/// are given as vectors.
template <class W>
struct InterleaveModes {
  static constexpr const char* name = "amg_modes";
  using Types = WideTypes;
  W* modes;
  int count;
  int side;
  const Column* components;  ///< of the unknowns; null if those come node by node
  int first;
  int constants;
  const double* ones;  ///< what stands for 1 in each row, or null
  const double* vectors;
  Index stride;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index component = components != nullptr ? components[row] : row % side;
    const double one = ones != nullptr ? ones[row] : 1;
    for (int m = 0; m < count; ++m) {
      modes[row * count + m] = cast<W>(m < constants ? (component == first + m ? one : 0.0)
                                                     : vectors[(m - constants) * stride + row]);
    }
  }
};

/// From coordinates that come node by node, to the one that each unknown stands for, counted from a centre.
struct PlaceUnknown {
  static constexpr const char* name = "amg_modes";
  NodeComponents unknowns;
  const double* coordinates;
  double centre[3];
  double* positions;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const int c = unknowns.of(row);
    positions[row] = coordinates[unknowns.nodes.node(row) * unknowns.nodes.size + c] -
                     (c == 0 ? centre[0] : (c == 1 ? centre[1] : centre[2]));
  }
};

/// The fields e_k x u, for the three axes of space or the one across the plane; or the transpose of that,
/// which sums them into u.
struct TurnAboutAxes {
  static constexpr const char* name = "amg_modes";
  NodeComponents unknowns;
  double* u;
  double* fields;
  Index stride;
  bool transposed;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const int c = unknowns.of(row);
    const int first_axis = unknowns.nodes.size == 3 ? 0 : 2;
    double sum = 0;
    for (int k = first_axis; k < 3; ++k) {
      double* const field = fields + (k - first_axis) * stride;
      const double sign = k == (c + 1) % 3 ? 1 : -1;
      const double turned = k == c ? 0 : sign * unknowns.beside(transposed ? field : u, row, 3 - c - k);
      if (transposed) sum -= turned;
      else field[row] = turned;
    }
    if (transposed) u[row] = sum;
  }
};

/// Zero where the inverse is.
struct DiagonalFromInverse {
  static constexpr const char* name = "amg_modes";
  const double* inverses;
  double* diagonal;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    diagonal[i] = inverses[i] == 0 ? 0 : 1 / magnitude(inverses[i]);
  }
};

}  // namespace lafem::detail::arch
