// P = T - omega D^-1 A T for several modes or several unknowns at a node. P has a block for each aggregate
// that a node reaches, with a row for each slot and a column for each mode.
#pragma once

#include <lafem/arch/amg/node_blocks.hpp>
#include <lafem/arch/amg/prolongation.hpp>

namespace lafem::detail::arch {

/// Modified Gram-Schmidt on each aggregate's rows of the modes, whose triangle becomes the coarse modes. A
/// call takes one mode of one aggregate through one step. Step j removes mode j from the later ones, and the
/// last scales all. A mode that depends on earlier ones there becomes zero.
template <class W>
struct OrthonormaliseModes {
  static constexpr const char* name = "amg_tentative";
  static constexpr Index grain = 96;
  using Types = WideTypes;
  Aggregation aggregates;
  RowOffsets offsets;
  RowOffsets members;
  W* modes;
  W* coarse_modes;  ///< zeros at first
  int step;

  template <class Visit>
  LAFEM_HOST_DEVICE void each_row(Index aggregate, const Visit& visit) const {
    for (Index k = offsets[aggregate], end = offsets[aggregate + 1]; k < end; ++k) {
      W* const first = modes + members[k] * aggregates.side * aggregates.modes;
      for (int i = 0; i < aggregates.side; ++i) visit(first + i * aggregates.modes);
    }
  }

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const int count = aggregates.modes;
    const Index aggregate = k / count;
    const auto own = static_cast<int>(k % count);
    const bool is_last = step == count - 1;
    if (own <= step && !is_last) return;
    const int j = is_last ? own : step;
    W* const triangle = coarse_modes + aggregate * count * count;

    double left = 0;
    W along{};
    each_row(aggregate, [&](const W* row) {
      left += abs2(row[j]);
      along += conj(row[j]) * row[own];
    });
    double before = left;
    for (int i = 0; i < j; ++i) before += abs2(triangle[i * count + j]);
    const double inverse_norm = left > 1e-20 * before ? 1 / __builtin_sqrt(left) : 0;
    triangle[j * count + own] = inverse_norm * along;
    const W multiple = inverse_norm * inverse_norm * along;
    if (is_last) each_row(aggregate, [&](W* row) { row[own] = inverse_norm * row[own]; });
    else if (!(multiple == W{})) each_row(aggregate, [&](W* row) { row[own] -= multiple * row[j]; });
  }
};

/// What the two halves of the smoothing share. Both are called for each unknown.
template <class W>
struct BlockSmoothing {
  BlockCsrView image;  ///< A T
  BlockCsrView a;
  CsrView ghost;
  NodeSlots nodes;
  Aggregation aggregates;  ///< of the unknowns, and then of the ghosts; and so are the rows of T
  const W* tentative;

  /// A slot's row in the node's block for an aggregate, or null if there is none.
  LAFEM_HOST_DEVICE W* row_for(const BlockCsrView& p, Index node, int slot, Index aggregate) const {
    Index place = -1;
    for (Index k = p.blocks.offsets[node], end = p.blocks.offsets[node + 1]; k < end; ++k)
      place = p.blocks.indices[k] == aggregate ? k : place;
    return place < 0 ? nullptr : p.block<W>(place) + slot * p.width;
  }
};

/// A row of A T, which is zeros at first. An unknown whose aggregate the row may not reach is taken to move
/// with the row's own, as the modes would have it. So however much is filtered out, the modes stay in the
/// range of P.
template <class W>
struct FilterImage {
  static constexpr const char* name = "amg_prolongation";
  static constexpr Index grain = 128;
  using Types = WideTypes;
  BlockSmoothing<W> given;
  const W* modes;  ///< with the ghosts'

  /// For each aggregate from `first_own` on, the R of modes = tentative R. Null if the two are the same.
  const W* triangles;
  Index first_own;
  W* dropped;  ///< zeros for each row and mode

  /// sums += a row of A's block times the other node's rows of `terms`. The template spares solids the loops.
  template <int known_count>
  LAFEM_HOST_DEVICE void add_block(W* __restrict__ sums, const W* __restrict__ values,
                                   const W* __restrict__ terms, Index other) const {
    const int count = known_count > 0 ? known_count : given.aggregates.modes;
    for (int c = 0, size = given.nodes.count(other); c < size; ++c) {
      const W* const row = terms + given.nodes.unknown(other, c) * count;
      for (int m = 0; m < count; ++m) sums[m] += values[c] * row[m];
    }
  }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const auto& [image, a, ghost, nodes, aggregates, tentative] = given;
    const int count = aggregates.modes;
    const Index node = nodes.node(row);
    const int slot = nodes.slot(node, row);
    if (image.blocks.length(node) == 0) return;
    W* const left = dropped + row * count;
    for (Index k = a.blocks.offsets[node], end = a.blocks.offsets[node + 1]; k < end; ++k) {
      const Index other = a.blocks.indices[k];
      const Index aggregate = aggregates.of_node[nodes.unknown(other, 0)];
      if (aggregate == aggregates.count) continue;
      W* const kept = given.row_for(image, node, slot, aggregate);
      W* const sums = kept != nullptr ? kept : left;
      const W* const values = a.template block<W>(k) + slot * a.width;
      const W* const terms = kept != nullptr ? tentative : modes;
      if (count == 6) add_block<6>(sums, values, terms, other);
      else if (count == 3) add_block<3>(sums, values, terms, other);
      else add_block<0>(sums, values, terms, other);
    }
    for (Index i = 0; ghost.nonzeros > 0 && i < ghost.length(row); ++i) {
      const Index k = ghost.offsets[row] + i;
      const Index column = ghost.rows + ghost.indices[k];
      if (aggregates.of_node[column] == aggregates.count) continue;
      W* const kept = given.row_for(image, node, slot, aggregates.of_node[column]);
      W* const sums = kept != nullptr ? kept : left;
      const W* const terms = (kept != nullptr ? tentative : modes) + column * count;
      for (int m = 0; m < count; ++m) sums[m] += ghost.template value<W>(k) * terms[m];
    }

    const Index own = aggregates.of_node[row];
    if (own == aggregates.count) return;
    W* const sums = given.row_for(image, node, slot, own);
    for (int m = 0; m < count; ++m) {
      if (triangles != nullptr) {
        const W* const column = triangles + (own - first_own) * count * count + m;
        for (int i = 0; i < m; ++i) left[m] -= left[i] * column[i * count];
        left[m] = column[m * count] == W{} ? W{} : left[m] / column[m * count];
      }
      sums[m] += left[m];
    }
  }
};

/// A row of P from those of A T. One that has no couplings, such as a constraint's, stays zero.
template <class W>
struct SubtractImage {
  static constexpr const char* name = "amg_prolongation";
  static constexpr Index grain = 128;
  using Types = WideTypes;
  BlockSmoothing<W> given;
  BlockCsrView p;
  const W* node_inverses;  ///< or null, and then the next serves
  const W* inverse_diagonal;
  double omega;

  LAFEM_HOST_DEVICE bool is_coupled(Index row, Index node, int slot) const {
    const BlockCsrView& a = given.a;
    for (Index k = a.blocks.offsets[node], end = a.blocks.offsets[node + 1]; k < end; ++k) {
      for (int c = 0; c < a.width; ++c) {
        if ((a.blocks.indices[k] != node || c != slot) && !(a.block<W>(k)[slot * a.width + c] == W{}))
          return true;
      }
    }
    return given.ghost.nonzeros > 0 && given.ghost.length(row) > 0;
  }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index node = given.nodes.node(row);
    const int slot = given.nodes.slot(node, row);
    if (!is_coupled(row, node, slot)) return;
    const int count = p.width;
    const int first = node_inverses != nullptr ? 0 : slot;
    const int terms = node_inverses != nullptr ? p.height : 1;
    const W* const inverse = node_inverses != nullptr ? node_inverses + (node * p.height + slot) * p.height
                                                      : inverse_diagonal + row;
    for (Index k = p.blocks.offsets[node], end = p.blocks.offsets[node + 1]; k < end; ++k) {
      const W* const rows = given.image.template block<W>(k) + first * count;
      const bool is_own = p.blocks.indices[k] == given.aggregates.of_node[row];
      for (int m = 0; m < count; ++m) {
        W sum{};
        for (int c = 0; c < terms; ++c) sum += inverse[c] * rows[c * count + m];
        p.block<W>(k)[slot * count + m] = zero_if(!is_own, given.tentative[row * count + m]) - omega * sum;
      }
    }
  }
};

}  // namespace lafem::detail::arch
