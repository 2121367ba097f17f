// The sizes of the couplings between nodes of several unknowns.
#pragma once

#include <lafem/arch/amg/node_blocks.hpp>
#include <lafem/arch/amg/strength.hpp>

namespace lafem::detail::arch {

/// A block's norm after scaling. Off the diagonal it is negative, or if `is_signed` has the sign of the
/// block's trace.
template <class W>
struct MeasureBlock {
  static constexpr const char* name = "amg_node_matrix";
  static constexpr Index grain = 512;
  using Types = WideTypes;
  double* norms;
  BlockCsrView a;
  const Column* row_of_block;
  NodeSlots nodes;
  const double* scales;
  bool is_signed;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index node = row_of_block[k];
    const Index other = a.blocks.indices[k];
    double sum = 0;
    double trace = 0;
    for (int i = 0; i < nodes.count(node); ++i) {
      const double scale = scales[nodes.unknown(node, i)];
      for (int j = 0; j < nodes.count(other); ++j) {
        const W entry = (scale * scales[nodes.unknown(other, j)]) * a.block<W>(k)[i * a.width + j];
        sum += abs2(entry);
        trace += i == j ? real(entry) : 0;
      }
    }
    norms[k] = (other == node || (is_signed && trace > 0) ? 1 : -1) * __builtin_sqrt(sum);
  }
};

/// The couplings of a rank's nodes to other ranks. They are single entries, since the ghosts' nodes are not
/// known.
template <class W>
struct BorderCouplings {
  Couplings<W> ghost;
  NodeSlots nodes;
  bool is_signed;
  float* largest;  ///< of each node at the border, with its own blocks; else zero

  LAFEM_HOST_DEVICE float size(Index row, Index k) const {
    return is_signed ? ghost.size(row, k) : __builtin_fabsf(ghost.size(row, k));
  }
};

template <class W>
struct FindLargestAtBorder {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  BorderCouplings<W> border;
  CsrView norms;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    const CsrView& ghost = border.ghost.a;
    float most = 0;
    for (int slot = 0; slot < border.nodes.count(node); ++slot) {
      const Index row = border.nodes.unknown(node, slot);
      for (Index k = ghost.offsets[row]; k < ghost.offsets[row + 1]; ++k)
        most = larger(most, border.size(row, k));
    }
    const double to_entry = 1 / __builtin_sqrt(double(border.nodes.size));
    for (Index k = norms.offsets[node]; most > 0 && k < norms.offsets[node + 1]; ++k)
      most = larger(most, static_cast<float>(-to_entry * norms.value<double>(k)));
    border.largest[node] = most;
  }
};

template <class W>
struct ListStrongAtBorder {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  RowWriter out;
  BorderCouplings<W> border;
  float threshold;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const CsrView& ghost = border.ghost.a;
    const float least = threshold * border.largest[border.nodes.node(row)];
    out.write(row, [&](const auto& take) {
      for (Index k = ghost.offsets[row]; k < ghost.offsets[row + 1]; ++k) {
        if (border.size(row, k) >= least) take(ghost.indices[k], k);
      }
    });
  }
};

}  // namespace lafem::detail::arch
