// Which couplings are strong. Sizes are taken after scaling by the diagonal, and compared with the largest of
// both ends, so that neither the stencil's width nor a jump in the coefficient moves the threshold.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

/// A matrix with the scales that give it a unit diagonal.
template <class W>
struct Couplings {
  CsrView a;
  const double* scales;

  /// A real coupling counts only if it is negative: along the others, smooth errors need not be alike.
  LAFEM_HOST_DEVICE float scaled(Index row, Index k) const {
    const double value = is_complex<W> ? magnitude(a.value<W>(k)) : -real(a.value<W>(k));
    return static_cast<float>(value * (scales[row] * scales[a.indices[k]]));
  }

  /// The diagonal is no coupling.
  LAFEM_HOST_DEVICE float size(Index row, Index k) const { return a.indices[k] == row ? 0 : scaled(row, k); }
};

/// The largest coupling of each row; zero if a smoother alone copes with the row, as with a Dirichlet value.
///
/// Stretched quadrilaterals and hexahedra have positive couplings of half that size. Those across their
/// diagonals have a quarter, but 0.35 beside a free boundary, and must stay weak; so such a row's largest
/// counts for more.
template <class W>
struct FindLargestCoupling {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  Couplings<W> c;
  Couplings<W> ghost;  ///< the rows' further entries, if it has any
  float* largest;
  float stretched_factor;
  const float* border;  ///< if not null, a coupling of each row that neither part holds

  LAFEM_HOST_DEVICE CsrView& walked() { return c.a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    constexpr double negligible_sum = 0.05;  // beside the diagonal
    constexpr float stretched_share = 0.4F;
    float most = border != nullptr ? border[row] : 0;
    float opposed = 0;
    double sum = most > 0 ? most / abs2(c.scales[row]) : 0;
    const auto scan = [&](const Couplings<W>& part) {
      for (Index k = part.a.offsets[row], end = part.a.offsets[row + 1]; k < end; ++k) {
        const float size = part.size(row, k);
        most = larger(most, size);
        opposed = larger(opposed, -size);
        sum += magnitude(part.a.template value<W>(k));
      }
    };
    scan(c);
    if (ghost.a.nonzeros > 0) scan(ghost);
    if (opposed > stretched_share * most) most *= stretched_factor;
    largest[row] = sum * c.scales[row] * c.scales[row] > 1 + negligible_sum ? most : 0;
  }
};

/// A bit for each of some consecutive entries of a row.
using EntryMask = unsigned;
inline constexpr int masked_entries = 32;

/// One pass counts each row's strong couplings, and a second lists them. The first marks those among a row's
/// first entries, which spares the second the values of most rows.
template <class W>
struct StrongCouplings {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  Couplings<W> c;
  const float* largest;
  float threshold;
  EntryMask* masks;

  /// A row that has a largest coupling lists itself too. There is no branch, which would be mispredicted.
  LAFEM_HOST_DEVICE bool is_strong(Index row, Index k) const {
    const float least = smaller(largest[row], largest[c.a.indices[k]]);
    return (least > 0) & ((c.a.indices[k] == row) | (c.scaled(row, k) >= threshold * least));
  }
};

template <class W>
struct MarkStrong : StrongCouplings<W> {
  Index* lengths;

  LAFEM_HOST_DEVICE CsrView& walked() { return this->c.a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index begin = this->c.a.offsets[row];
    const auto length = static_cast<int>(this->c.a.length(row));
    EntryMask mask = 0;
    for (int i = 0; i < smaller(length, int{masked_entries}); ++i)
      mask |= EntryMask{this->is_strong(row, begin + i)} << i;
    int count = count_bits(mask);
    for (int i = masked_entries; i < length; ++i) count += this->is_strong(row, begin + i) ? 1 : 0;
    this->masks[row] = mask;
    lengths[row] = count;
  }
};

/// A row has `lanes` tasks, a power of two, so that a GPU's neighbouring threads read and write neighbouring
/// indices.
template <class W>
struct ListStrong : StrongCouplings<W> {
  RowOffsets offsets;
  Column* columns;
  int lanes;

  LAFEM_HOST_DEVICE void operator()(Index task) const {
    const CsrView& a = this->c.a;
    const Index row = task >> lowest_bit(lanes);
    const auto lane = static_cast<int>(task & (lanes - 1));
    const Index begin = a.offsets[row];
    const EntryMask mask = this->masks[row];
    Column* next = columns + offsets[row];
    if (lanes == 1) {
      for (EntryMask left = mask; left != 0; left &= left - 1) *next++ = a.indices[begin + lowest_bit(left)];
    } else {
      for (int i = lane; i < masked_entries && mask >> i != 0; i += lanes) {
        if ((mask >> i & 1U) != 0) next[count_bits(mask & ((1U << i) - 1))] = a.indices[begin + i];
      }
      next += count_bits(mask);
    }
    for (Index k = begin + masked_entries; lane == 0 && next < columns + offsets[row + 1]; ++k) {
      if (this->is_strong(row, k)) *next++ = a.indices[k];
    }
  }
};

/// Sets the entries of the rows that are longer than usual.
template <class V>
struct SetLongRow {
  static constexpr const char* name = "amg_long_rows";
  using Types = List<float, double>;
  SplitView a;
  Index usual_length;
  V* entries;
  V value;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    if (a.length(row) > usual_length) entries[row] = value;
  }
};

}  // namespace lafem::detail::arch
