// Dense blocks, one for each pair of nodes. A node has a slot for each row of a block.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

/// Which unknowns the nodes have. Each has up to `size`, in its first slots.
struct NodeSlots {
  int size;

  // Only if a node's unknowns are not `size` adjacent ones: each unknown's node, and each node's unknowns.
  const Column* node_of = nullptr;
  CsrView members{};

  LAFEM_HOST_DEVICE int count(Index node) const {
    return node_of == nullptr ? size : static_cast<int>(members.length(node));
  }

  LAFEM_HOST_DEVICE Index node(Index unknown) const {
    return node_of == nullptr ? Index{static_cast<unsigned>(unknown) / size} : node_of[unknown];
  }

  LAFEM_HOST_DEVICE Index unknown(Index node, int slot) const {
    return node_of == nullptr ? node * size + slot : members.indices[members.offsets[node] + slot];
  }

  LAFEM_HOST_DEVICE int slot(Index node, Index of_unknown) const {
    return static_cast<int>(node_of == nullptr ? of_unknown - node * size
                                               : members.find(node, of_unknown) - members.offsets[node]);
  }
};

/// Each unknown's place among the slots of all nodes.
struct NumberSlot {
  static constexpr const char* name = "number_slots";
  NodeSlots nodes;
  Column* slots;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    slots[i] = static_cast<Column>(nodes.node(i) * nodes.size + nodes.slot(nodes.node(i), i));
  }
};

/// Copies a row of a square matrix into the blocks of its nodes, which are zeros at first.
template <class W>
struct GatherBlocks {
  static constexpr const char* name = "group_blocks";
  static constexpr Index grain = 256;
  using Types = WideTypes;
  BlockCsrView blocks;
  CsrView a;
  const Column* slots;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k)
      blocks.blocks.value<W>(blocks.find(slots[row], slots[a.indices[k]])) = a.value<W>(k);
  }
};

/// Inverts a node's block on the diagonal of a Hermitian matrix. An unknown that adds nothing to the node's
/// others gets a row and a column of zeros, and so does an empty slot.
template <class W>
struct InvertNode {
  static constexpr const char* name = "invert_nodes";
  using Types = WideTypes;
  W* inverses;
  BlockCsrView a;
  NodeSlots nodes;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    const int size = nodes.size;
    const int count = nodes.count(node);
    const auto at = [&](int i, int j) -> W& { return inverses[(node * size + i) * size + j]; };
    const Index whole = a.height == size && nodes.node_of == nullptr ? a.blocks.find(node, node) : -1;
    const auto given = [&](int i, int j) {
      if (whole >= 0) return a.block<W>(whole)[i * size + j];
      const Index place =
          i < count && j < count ? a.find(nodes.unknown(node, i), nodes.unknown(node, j)) : -1;
      return place < 0 ? W{} : a.blocks.value<W>(place);
    };
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) at(i, j) = given(i, j);
    }
    for (int p = 0; p < count; ++p) {  // Gauss-Jordan in place
      const W factor = real(at(p, p)) > 1e-10 * real(given(p, p)) ? cast<W>(1.0) / at(p, p) : W{};
      at(p, p) = cast<W>(1.0);
      for (int j = 0; j < count; ++j) at(p, j) = factor * at(p, j);
      for (int i = 0; i < count; ++i) {
        if (i == p) continue;
        const W multiple = at(i, p);
        at(i, p) = W{};
        for (int j = 0; j < count; ++j) at(i, j) -= multiple * at(p, j);
      }
    }
  }
};

}  // namespace lafem::detail::arch
