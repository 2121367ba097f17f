// Smoothed aggregation's prolongation (Vanek, Mandel and Brezina, 1996). Near-null-space vectors, called
// modes, are stored row by row.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

struct Aggregation {
  const Column* of_node;
  Index count;
  int side;   ///< unknowns at a node
  int modes;  ///< and at an aggregate
};

/// From nodes to their unknowns, and from one numbering to another. Each has its number for "none".
struct RenumberAggregate {
  static constexpr const char* name = "amg_number";
  Column* of_unknown;
  const Column* of_node;
  int side;
  Index none;
  Index shift;
  Index new_none;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    const Index aggregate = of_node[side == 1 ? i : i / side];
    of_unknown[i] = static_cast<Column>(aggregate == none ? new_none : aggregate + shift);
  }
};

/// Each unknown's aggregate, if it has one.
struct ListTentative {
  static constexpr const char* name = "amg_tentative";
  RowWriter out;
  Aggregation aggregates;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      if (aggregates.of_node[row] < aggregates.count) take(aggregates.of_node[row], 0);
    });
  }
};

/// A row of (I - omega D^-1 F) T for one mode and one unknown at a node. F is A on the entries of `kept`;
/// what it drops goes onto its diagonal, weighted so that the mode stays in its null space; where the mode is
/// too small for that, it goes straight to the row's own aggregate. A row that keeps none of its couplings
/// stays that of T, and one that has none, such as a constraint's, becomes zero.
template <class W>
struct SmoothProlongation {
  static constexpr const char* name = "amg_prolongation";
  using Types = WideTypes;
  CsrView p;  ///< zeros at first
  CsrView a;
  CsrView kept;
  CsrView ghost;  ///< the same two for the rows' further entries, if there are any
  CsrView ghost_kept;
  Aggregation aggregates;
  const W* modes;  ///< the entries of T; null for ones
  double largest_eigenvalue;

  LAFEM_HOST_DEVICE CsrView& walked() { return a; }

  LAFEM_HOST_DEVICE W mode(Index k) const { return modes != nullptr ? modes[k] : cast<W>(1.0); }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Column* const columns = p.indices + p.offsets[row];
    W* const values = &p.value<W>(p.offsets[row]);
    const auto length = static_cast<int>(p.length(row));
    const auto add = [&](Index from, W term) {
      const Index first = aggregates.of_node[from];
      if (first == p.columns) return;
      int place = length > 16 ? first_at_least(columns, 0, length, first) : 0;
      for (int i = 0; length <= 16 && i < length; ++i) place += columns[i] < first ? 1 : 0;
      values[place] += term;
    };
    if (length == 0) return;
    W diagonal{};
    W dropped{};
    bool is_coupled = false;  // by an entry that is dropped
    double sum = 0;
    const auto take = [&](Index column, W value, bool is_kept) {
      if (column == row) {
        diagonal = value;
      } else if (is_kept) {
        sum += magnitude(value);
        add(column, value * mode(column));
      } else if (aggregates.of_node[column] < aggregates.count) {
        is_coupled = is_coupled || !(value == W{});
        dropped += value * mode(column);
      }
    };
    for (Index k = a.offsets[row], end = a.offsets[row + 1], next = kept.offsets[row],
               last = kept.offsets[row + 1] - 1;
         k < end; ++k) {
      const bool is_kept = kept.indices[smaller(next, last)] == a.indices[k];
      next += is_kept ? 1 : 0;
      take(a.indices[k], a.value<W>(k), is_kept);
    }
    for (Index i = 0; ghost.nonzeros > 0 && i < ghost.length(row); ++i) {
      const Index k = ghost.offsets[row] + i;
      take(ghost.indices[k], ghost.value<W>(k), ghost_kept.find(row, ghost.indices[k]) >= 0);
    }
    if (sum == 0) return add(row, is_coupled ? mode(row) : W{});
    const W lumped = diagonal + dropped / mode(row);
    if (magnitude(lumped - diagonal) > 0 && real(lumped / diagonal) > 0 && magnitude(lumped) > 0.5 * sum)
      diagonal = lumped;
    else if (modes != nullptr) add(row, dropped);
    const double omega =
        diagonal == W{} ? 0 : 4 / (3 * smaller(largest_eigenvalue, 1 + sum / magnitude(diagonal)));
    const W factor = omega == 0 ? W{} : cast<W>(-omega) / diagonal;
    for (int i = 0; i < length; ++i) values[i] = factor * values[i];
    if (omega > 0) add(row, (1 - omega) * mode(row));
  }
};

/// A coarse unknown whose energy is rounding noise stands for a null vector; its row becomes zero.
template <class W>
struct DropNullRow {
  static constexpr const char* name = "amg_null_rows";
  using Types = WideTypes;
  using Single = Select<is_complex<W>, Complex<float>, float>;
  BlockCsrView coarse;
  BlockCsrView restriction;  ///< of W or Single
  const W* fine_inverse_diagonal;
  double noise;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const CsrView& values = coarse.blocks;
    const Index diagonal = coarse.find(row, row);
    if (diagonal < 0) return;
    const Index block_row = coarse.block_row_of(row);
    for (Index k = values.offsets[block_row]; k < values.offsets[block_row + 1];
         ++k) {  // it would be alone in its row
      for (Index e = ((k - block_row) * coarse.height + row) * coarse.width, end = e + coarse.width; e < end;
           ++e) {
        if (magnitude(values.value<W>(e)) > 0 && e != diagonal) return;
      }
    }
    double usual = 0;
    restriction.each_in(row, [&](Index column, Index k) {
      const CsrView& r = restriction.blocks;
      const double inverse = magnitude(fine_inverse_diagonal[column]);
      if (inverse > 0)
        usual += abs2(r.format == values.format ? r.value<W>(k) : cast<W>(r.value<Single>(k))) / inverse;
    });
    if (magnitude(values.value<W>(diagonal)) <= noise * usual) values.value<W>(diagonal) = {};
  }
};

}  // namespace lafem::detail::arch
