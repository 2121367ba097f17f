// P = T - omega D^-1 A T for several modes or several unknowns at a node. All rows of a node reach the same
// aggregates, with a column for each mode.
#pragma once

#include <lafem/arch/amg/prolongation.hpp>

namespace lafem::detail::arch {

/// Each row gets the aggregates of its node, with a column for each mode.
struct ListModeColumns {
  static constexpr const char* name = "amg_tentative";
  RowWriter out;
  CsrView reached;
  const Column* node_of;
  int modes;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      for (Index k = reached.offsets[node_of[row]], end = reached.offsets[node_of[row] + 1]; k < end; ++k) {
        for (int m = 0; m < modes; ++m) take(Index{reached.indices[k]} * modes + m, 0);
      }
    });
  }
};

/// The place in a row of P of an aggregate's first mode, or -1.
LAFEM_HOST_DEVICE int place_of_aggregate(const CsrView& p, Index row, Index aggregate, int modes) {
  const Column* const columns = p.indices + p.offsets[row];
  int place = -1;
  for (int i = 0, length = static_cast<int>(p.length(row)); i < length; i += modes)
    place = columns[i] == aggregate * modes ? i : place;
  return place;
}

/// A row of A T. An unknown whose aggregate the row may not reach is taken to move with the row's own, as the
/// modes would have it. So however much is filtered out, the modes stay in the range of P.
template <class W>
struct FilterImage {
  static constexpr const char* name = "amg_prolongation";
  static constexpr Index grain = 128;
  using Types = WideTypes;
  CsrView image;  ///< zeros at first
  SplitView a;
  Aggregation aggregates;  ///< of the unknowns, and then of the ghosts
  const W* tentative;
  const W* modes;

  /// For each aggregate from `first_own` on, the R of modes = tentative R. Null if the two are the same.
  const W* triangles;
  Index first_own;
  W* dropped;  ///< zeros for each row and mode

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const int count = aggregates.modes;
    if (image.length(row) == 0) return;
    W* const values = &image.value<W>(image.offsets[row]);
    W* const left = dropped + row * count;
    Index last = -1;
    int place = -1;
    a.each_in<W>(row, [&](Index column, W value) {
      const Index aggregate = aggregates.of_node[column];
      if (aggregate == aggregates.count) return;
      if (aggregate != last) place = place_of_aggregate(image, row, last = aggregate, count);
      W* const sums = place >= 0 ? values + place : left;
      const W* const terms = (place >= 0 ? tentative : modes) + column * count;
      for (int m = 0; m < count; ++m) sums[m] += value * terms[m];
    });

    const Index own = aggregates.of_node[row];
    if (own == aggregates.count) return;
    place = place_of_aggregate(image, row, own, count);
    for (int m = 0; m < count; ++m) {
      if (triangles != nullptr) {
        const W* const column = triangles + (own - first_own) * count * count + m;
        for (int i = 0; i < m; ++i) left[m] -= left[i] * column[i * count];
        left[m] = column[m * count] == W{} ? W{} : left[m] / column[m * count];
      }
      values[place + m] += left[m];
    }
  }
};

/// A row of P from those of A T. One that has no couplings, such as a constraint's, becomes zero.
template <class W>
struct SubtractImage {
  static constexpr const char* name = "amg_prolongation";
  static constexpr Index grain = 256;
  using Types = WideTypes;
  CsrView p;  ///< zeros at first
  CsrView image;
  CsrView inverse;  ///< of A's diagonal, or of its nodes' blocks
  SplitView a;
  Aggregation aggregates;
  const W* tentative;
  double omega;

  LAFEM_HOST_DEVICE bool is_coupled(Index row) const {
    for (Index k = a.own.offsets[row], end = a.own.offsets[row + 1]; k < end; ++k) {
      if (a.own.indices[k] != row && !(a.own.value<W>(k) == W{})) return true;
    }
    return a.length(row) > a.own.length(row);
  }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const auto length = static_cast<int>(p.length(row));
    if (length == 0 || !is_coupled(row)) return;
    W* const values = &p.value<W>(p.offsets[row]);
    for (Index k = inverse.offsets[row], end = inverse.offsets[row + 1]; k < end; ++k) {
      const W factor = omega * inverse.value<W>(k);
      const W* const terms = &image.value<W>(image.offsets[inverse.indices[k]]);
      for (int i = 0; i < length; ++i) values[i] -= factor * terms[i];
    }
    const int count = aggregates.modes;
    const int place = place_of_aggregate(p, row, aggregates.of_node[row], count);
    for (int m = 0; place >= 0 && m < count; ++m) values[place + m] += tentative[row * count + m];
  }
};

}  // namespace lafem::detail::arch
