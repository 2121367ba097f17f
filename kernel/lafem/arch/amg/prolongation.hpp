// Smoothed aggregation's prolongation (Vanek, Mandel and Brezina, 1996). Near-null-space vectors, called
// modes, are stored row by row.
#pragma once

#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>

#include <functional>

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
struct SmoothedBasis {
  CsrView a;
  CsrView kept;
  CsrView ghost;  ///< the same two for the rows' further entries, if there are any
  CsrView ghost_kept;
  Aggregation aggregates;
  const W* modes;  ///< the entries of T; null for ones
  double largest_eigenvalue;

  /// Calls sums.add(aggregate, term) for the terms of a row, and perhaps sums.scale(factor) between them.
  template <class Sums>
  LAFEM_HOST_DEVICE void sum_row(Index row, Sums& sums) const {
    if (kept.length(row) == 0) return;
    const auto add = [&](Index from, W term) {
      if (aggregates.of_node[from] < aggregates.count) sums.add(aggregates.of_node[from], term);
    };
    double sum = 0;
    const Rest rest = walk(row, [&](Index column, W value) {
      sum += magnitude(value);
      add(column, value * mode(column));
    });
    if (sum == 0) return add(row, rest.is_coupled ? mode(row) : W{});
    W diagonal = rest.diagonal;
    const W lumped = diagonal + rest.dropped / mode(row);
    if (magnitude(lumped - diagonal) > 0 && real(lumped / diagonal) > 0 && magnitude(lumped) > 0.5 * sum)
      diagonal = lumped;
    else if (modes != nullptr) add(row, rest.dropped);
    const double omega =
        diagonal == W{} ? 0 : 4 / (3 * smaller(largest_eigenvalue, 1 + sum / magnitude(diagonal)));
    sums.scale(omega == 0 ? W{} : cast<W>(-omega) / diagonal);
    if (omega > 0) add(row, (1 - omega) * mode(row));
  }

  /// What a row has besides its kept couplings.
  struct Rest {
    W diagonal{};
    W dropped{};
    bool is_coupled = false;  ///< by an entry that is dropped
  };

  LAFEM_HOST_DEVICE W mode(Index k) const { return modes != nullptr ? modes[k] : cast<W>(1.0); }

  /// Calls keep(column, value) for each kept coupling. They are marked first, as a branch for each entry
  /// would be mispredicted.
  template <class Keep>
  LAFEM_HOST_DEVICE Rest walk(Index row, const Keep& keep) const {
    Rest rest;
    const auto drop = [&](Index column, W value) {
      if (column == row) rest.diagonal = value;
      if (column == row || aggregates.of_node[column] >= aggregates.count) return;
      rest.is_coupled = rest.is_coupled || !(value == W{});
      rest.dropped += value * mode(column);
    };
    Index next = kept.offsets[row];
    const Index last = kept.offsets[row + 1] - 1;
    for (Index first = a.offsets[row], end = a.offsets[row + 1]; first < end; first += masked_entries) {
      const auto count = static_cast<int>(smaller<Index>(masked_entries, end - first));
      const EntryMask all = ~EntryMask{} >> (masked_entries - count);
      EntryMask mask = 0;
      for (int i = 0; i < count; ++i) {
        const bool is_kept = kept.indices[smaller(next, last)] == a.indices[first + i];
        next += is_kept ? 1 : 0;
        mask |= EntryMask(is_kept & (a.indices[first + i] != row)) << i;
      }
      for (EntryMask left = mask; left != 0; left &= left - 1)
        keep(a.indices[first + lowest_bit(left)], a.value<W>(first + lowest_bit(left)));
      for (EntryMask left = all & ~mask; left != 0; left &= left - 1)
        drop(a.indices[first + lowest_bit(left)], a.value<W>(first + lowest_bit(left)));
    }
    for (Index i = 0; ghost.nonzeros > 0 && i < ghost.length(row); ++i) {
      const Index k = ghost.offsets[row] + i;
      if (ghost_kept.find(row, ghost.indices[k]) >= 0) keep(ghost.indices[k], ghost.value<W>(k));
      else drop(ghost.indices[k], ghost.value<W>(k));
    }
    return rest;
  }
};

/// The values of a prolongation whose pattern is known.
template <class W>
struct SmoothProlongation {
  static constexpr const char* name = "amg_prolongation";
  using Types = WideTypes;
  CsrView p;
  SmoothedBasis<W> basis;

  struct Row {
    const Column* columns;
    W* values;
    int length;

    LAFEM_HOST_DEVICE void add(Column aggregate, W term) const {
      int place = length > 16 ? first_at_least(columns, 0, length, aggregate) : 0;
      for (int i = 0; length <= 16 && i < length; ++i) place += columns[i] < aggregate ? 1 : 0;
      values[place] += term;
    }
    LAFEM_HOST_DEVICE void scale(W factor) const {
      for (int i = 0; i < length; ++i) values[i] = factor * values[i];
    }
  };

  /// A copy of a short row, which a GPU keeps in registers.
  struct ShortRow {
    static constexpr int room = 8;
    Column columns[room];
    W values[room]{};

    LAFEM_HOST_DEVICE void add(Column aggregate, W term) {
      for (int i = 0; i < room; ++i) {
        if (columns[i] == aggregate) values[i] += term;
      }
    }
    LAFEM_HOST_DEVICE void scale(W factor) {
      for (W& value : values) value = factor * value;
    }
  };

  LAFEM_HOST_DEVICE CsrView& walked() { return basis.a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Row stored{p.indices + p.offsets[row], &p.value<W>(p.offsets[row]),
                     static_cast<int>(p.length(row))};
    if (stored.length > ShortRow::room) {
      for (int i = 0; i < stored.length; ++i) stored.values[i] = {};
      return basis.sum_row(row, stored);
    }
    ShortRow copy;
    for (int i = 0; i < ShortRow::room; ++i) copy.columns[i] = i < stored.length ? stored.columns[i] : -1;
    basis.sum_row(row, copy);
    for (int i = 0; i < ShortRow::room; ++i) {
      if (i < stored.length) stored.values[i] = copy.values[i];
    }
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

namespace lafem::detail::generic {

/// The pattern and the values in one pass, the latter in W or in its single precision. It calls
/// `release_basis` once it has read the basis, and before it needs the most memory.
template <class W>
CsrStorage smoothed_prolongation(const Context& context, const arch::SmoothedBasis<W>& basis, Format values,
                                 const std::function<void()>& release_basis);

}  // namespace lafem::detail::generic
