// The steps that turn CSR into sliced ELL, and back.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/product.hpp>

#include <climits>

namespace lafem::detail::arch {

/// What the steps that build a pattern share.
struct SellDraft {
  CsrView a;
  Index longest;  ///< of the rows that stay in their slice
  Slice* slices;
  unsigned char* leaders;  ///< each slice's first longest row

  LAFEM_HOST_DEVICE Index length(Index row) const {
    return row < a.rows && a.length(row) <= longest ? a.length(row) : 0;
  }

  LAFEM_HOST_DEVICE Index entries_of(Index slice) const {
    Index entries = 0;
    for (int lane = 0; lane < slice_rows; ++lane) entries += length(slice * slice_rows + lane);
    return entries;
  }

  LAFEM_HOST_DEVICE Index leader_of(Index slice) const { return slice * slice_rows + leaders[slice]; }
};

/// Finds each slice's width. It may be diagonal if that would waste at most a quarter of its values.
struct MeasureSlice : SellDraft {
  static constexpr const char* name = "sell_measure";
  Index* widths;
  Index* long_counts;

  LAFEM_HOST_DEVICE void operator()(Index s) const {
    Slice slice{};
    leaders[s] = 0;
    for (int lane = 0; lane < slice_rows && s * slice_rows + lane < a.rows; ++lane) {
      const Index entries = a.length(s * slice_rows + lane);
      if (entries > longest) {
        slice.long_rows |= 1U << lane;
      } else if (entries > slice.width) {
        slice.width = static_cast<unsigned short>(entries);
        leaders[s] = static_cast<unsigned char>(lane);
      }
    }
    slice.kind = 4 * entries_of(s) >= 3 * slice_rows * slice.width ? SliceKind::diagonal : SliceKind::near;
    slices[s] = slice;
    widths[s] = slice.width;
    long_counts[s] = count_bits(slice.long_rows);
  }
};

/// A slice stays diagonal if all its entries lie on diagonals that its leader has.
struct CheckDiagonals : SellDraft {
  static constexpr const char* name = "sell_diagonals";
  unsigned* is_diagonal;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index s = row / slice_rows;
    if (slices[s].kind != SliceKind::diagonal) return;
    const Index leader = leader_of(s);
    const Column* lead = a.indices + a.offsets[leader];
    const Column* const lead_end = lead + slices[s].width;
    for (const Column *own = a.indices + a.offsets[row], *end = own + length(row); own < end; ++own, ++lead) {
      while (lead < lead_end && *lead - leader < *own - row) ++lead;
      if (lead == lead_end || *lead - leader != *own - row) return atomic_clear_bits(is_diagonal[s], ~0U);
    }
  }
};

/// A slice's 32 tasks share its columns. The masks of a diagonal slice start full.
struct DescribeColumns : SellDraft {
  static constexpr const char* name = "sell_columns";
  const Index* first_columns;
  const unsigned* is_diagonal;
  unsigned* is_near;
  SliceColumn* columns;

  LAFEM_HOST_DEVICE void operator()(Index task) const {
    const Index s = task / slice_rows;
    for (Index k = task % slice_rows; k < slices[s].width; k += slice_rows) {
      if (slices[s].kind == SliceKind::diagonal && is_diagonal[s] != 0) {
        columns[first_columns[s] + k] = {a.indices[a.offsets[leader_of(s)] + k] - leaders[s], ~0U};
        continue;
      }
      SliceColumn column{INT_MAX, 0};
      Column last = 0;
      for (int lane = 0; lane < slice_rows; ++lane) {
        if (k >= length(s * slice_rows + lane)) continue;
        const Column index = a.indices[a.offsets[s * slice_rows + lane] + k];
        column = {smaller(column.base, index), column.mask | 1U << lane};
        last = larger(last, index);
      }
      columns[first_columns[s] + k] = column;
      if (last - column.base > USHRT_MAX) atomic_clear_bits(is_near[s], ~0U);
    }
  }
};

struct SizeSlice : SellDraft {
  static constexpr const char* name = "sell_sizes";
  const unsigned* is_diagonal;
  const unsigned* is_near;
  const Index* first_long;
  Column* long_rows;
  Index* value_counts;
  Index* offset_counts;

  LAFEM_HOST_DEVICE void operator()(Index s) const {
    Slice& slice = slices[s];
    if (slice.kind != SliceKind::diagonal || is_diagonal[s] == 0)
      slice.kind = is_near[s] != 0 ? SliceKind::near : SliceKind::far;
    // Whole slice columns, so that those of diagonal slices stay aligned.
    const bool diagonal = slice.kind == SliceKind::diagonal;
    value_counts[s] = diagonal ? slice.width * slice_rows : round_up(entries_of(s), slice_rows);
    offset_counts[s] = diagonal ? 0 : value_counts[s] * (slice.kind == SliceKind::near ? 1 : 2);
    for (Index lane = 0, next = first_long[s]; lane < slice_rows; ++lane) {
      if ((slice.long_rows >> lane & 1U) != 0) long_rows[next++] = static_cast<Column>(s * slice_rows + lane);
    }
  }
};

struct PlaceSlice {
  static constexpr const char* name = "sell_places";
  Slice* slices;
  const Index* first_values;
  const Index* first_columns;
  const Index* first_offsets;

  LAFEM_HOST_DEVICE void operator()(Index s) const {
    slices[s].first_value = first_values[s];
    slices[s].first_column = first_columns[s];
    slices[s].first_offset = first_offsets[s];
  }
};

/// Writes a row's offsets, or takes it out of the masks of the diagonals that it lacks.
struct PlaceRow : SellDraft {
  static constexpr const char* name = "sell_offsets";
  static constexpr bool gains_by_avx2 = true;
  SliceColumn* all_columns;
  unsigned short* all_offsets;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Slice slice = slices[row / slice_rows];
    const auto lane = static_cast<int>(row % slice_rows);
    const Index count = length(row);
    const Column* const own = count > 0 ? a.indices + a.offsets[row] : nullptr;
    SliceColumn* const columns = all_columns + slice.first_column;
    if (slice.kind == SliceKind::diagonal) {
      for (int k = 0, taken = 0; count < slice.width && k < slice.width; ++k) {
        if (taken < count && own[taken] == Index{columns[k].base} + lane) ++taken;
        else atomic_clear_bits(columns[k].mask, 1U << lane);
      }
      return;
    }
    unsigned short* const offsets = all_offsets + slice.first_offset;
    for (int k = 0, before = 0; k < count; before += count_bits(columns[k++].mask)) {
      const int place = before + count_bits(columns[k].mask & ((1U << lane) - 1));
      if (slice.kind == SliceKind::near)
        offsets[place] = static_cast<unsigned short>(own[k] - columns[k].base);
      else reinterpret_cast<Column*>(offsets)[place] = own[k] - columns[k].base;
    }
  }
};

struct MeasureLongRow {
  static constexpr const char* name = "sell_long_rows";
  CsrView a;
  const Column* rows;
  Index* lengths;

  LAFEM_HOST_DEVICE void operator()(Index i) const { lengths[i] = a.length(rows[i]); }
};

struct CopyLongIndex {
  static constexpr const char* name = "sell_long_rows";
  CsrView a;
  LongRows apart;
  Column* indices;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index segment = first_at_least(apart.offsets, Index{0}, apart.segments, k + 1) - 1;
    const Index i = first_at_least(apart.first_segment, Index{0}, apart.count, segment + 1) - 1;
    indices[k] = a.indices[a.offsets[apart.rows[i]] + k - apart.offsets[apart.first_segment[i]]];
  }
};

/// Finds the first row whose columns differ.
struct CompareRow {
  static constexpr const char* name = "sell_compare";
  SellView sell;
  CsrView a;
  FirstIndex* differs;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    Index k = a.offsets[row];
    const Index end = a.offsets[row + 1];
    bool same = true;
    sell.each_in(row, [&](Index column, Index /*place*/) {
      same = same && k < end && a.indices[k] == column;
      ++k;
    });
    if (!same || k != end) differs->note(row);
  }
};

/// The exponents e with 2^(e - 1) <= |x| < 2^e of the largest entries of rows and columns.
struct Exponents {
  static constexpr int none = INT_MIN / 2;
  static constexpr int least = -100;
  int greatest = none;
  int minus_least = none;  ///< over the rows that have an entry

  static LAFEM_HOST_DEVICE int of(double size) {
    return size == 0 ? none : larger(static_cast<int>(bit_cast<Index>(size) >> 52) - 1022, int{least});
  }
};

/// The diagonal of a square matrix does not count.
template <class V>
struct SurveyExponents {
  static constexpr const char* name = "sell_exponents";
  using Types = List<float, double>;
  CsrView a;
  int* of_row;
  int* of_column;  ///< null unless they are wanted
  Exponents* all;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double largest = 0;
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const double size = magnitude(a.value<V>(k));
      if (a.rows == a.columns && a.indices[k] == row) continue;
      largest = larger(largest, size);
      if (of_column != nullptr) atomic_max(of_column[a.indices[k]], Exponents::of(size));
    }
    const int exponent = of_row[row] = Exponents::of(largest);
    atomic_max(all->greatest, exponent);
    if (exponent != Exponents::none) atomic_max(all->minus_least, -exponent);
  }
};

/// Turns an exponent, in place, into the least power of two whose square is at least 2^exponent.
struct RootOfExponent {
  static constexpr const char* name = "sell_scales";
  int* exponents;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    const int root = exponents[i] < Exponents::least ? 0 : (exponents[i] + 1) >> 1;
    exponents[i] = (root + 127) << 23;
  }
};

/// Stores a row of `a`, rounded to V. `a` has V's type, or a wider one.
template <class V>
struct FillSellRow {
  static constexpr const char* name = "sell_values";
  static constexpr bool gains_by_avx2 = true;
  using Types = SellTypes;
  SellView sell;
  CsrView a;
  Exponents* all;  ///< if given, gets the least row's

  LAFEM_HOST_DEVICE Wide<V> given(Index k) const {
    return (a.format == tag_of<Wide<V>>() ? a.value<Wide<V>>(k)
                                          : widen(a.value<Select<is_complex<V>, Complex<float>, float>>(k)));
  }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    if constexpr (sizeof(V) > 2) {
      Index k = a.offsets[row];
      sell.each_in(row, [&](Index /*column*/, Index place) {
        static_cast<V*>(sell.values)[place] = cast<V>(given(k++));
      });
    } else if (sell.column_scales == nullptr) {
      narrow(row, nullptr);  // the constant makes the usual case quick
    } else {
      narrow(row, sell.column_scales);
    }
  }

  /// The diagonal takes up what rounding takes from the others, so that the row's sum survives.
  LAFEM_HOST_DEVICE void narrow(Index row, const float* column_scales) const {
    V* const values = static_cast<V*>(sell.values);
    Index k = a.offsets[row];
    double lost = 0;
    double largest = 0;
    bool has_diagonal = false;
    const double row_unit = double{sell.scale} * (sell.row_scales != nullptr ? sell.row_scales[row] : 1);
    const double per_row_unit = 1 / row_unit;
    sell.each_in(row, [&](Index column, Index place) {
      const double value = given(k++);
      const bool is_diagonal = sell.diagonal != nullptr && column == row;
      const double unit = column_scales != nullptr ? column_scales[column] : 1;
      const double scaled = value * per_row_unit / unit;
      lost += value - row_unit * unit * store(values[place], is_diagonal ? 0.0F : static_cast<float>(scaled));
      largest = larger(largest, is_diagonal ? 0 : magnitude(value));
      has_diagonal = has_diagonal || is_diagonal;
    });
    if (all != nullptr && largest > 0) atomic_max(all->minus_least, -Exponents::of(largest));
    if (sell.diagonal != nullptr) sell.diagonal[row] = has_diagonal ? static_cast<float>(lost) : 0;
  }

  /// Returns what was stored.
  static LAFEM_HOST_DEVICE float store(V& place, float value) {
    if constexpr (is_same<V, Half>) {
      // Scaled values are finite and in range, which spares a CPU most of the conversion. Adding a number
      // whose last bit is the Half's rounds as the Half does.
      const unsigned size = bit_cast<unsigned>(value) & 0x7fffffffU;
      const unsigned exponent = larger(size & 0x7f800000U, bit_cast<unsigned>(0x1p-14F));
      const auto shift = bit_cast<float>(exponent + (13U << 23));
      const float shifted = bit_cast<float>(size) + shift;
      const unsigned sign = bit_cast<unsigned>(value) ^ size;
      const unsigned bits = bit_cast<unsigned>(shifted) - bit_cast<unsigned>(shift) +
                            ((exponent - bit_cast<unsigned>(0x1p-14F)) >> 13);
      place = Half::from_bits(static_cast<unsigned short>(bits | sign >> 16));
      return bit_cast<float>(bit_cast<unsigned>(shifted - shift) | sign);
    } else {
      if constexpr (is_fixed<V>) place = {to_steps(larger(smaller(value, 32767.0F), -32767.0F), 1)};
      else place = cast<V>(value);
      return times(place, 1.0F);
    }
  }
};

struct CountSellRow {
  static constexpr const char* name = "sell_lengths";
  SellView sell;
  Index* lengths;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    lengths[row] = 0;
    sell.each_in(row, [&](Index /*column*/, Index /*place*/) { ++lengths[row]; });
  }
};

/// Into CSR in double precision.
template <class V>
struct UnpackSellRow {
  static constexpr const char* name = "sell_to_csr";
  using Types = SellTypes;
  SellView sell;
  CsrView a;
  Column* indices;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    Index k = a.offsets[row];
    sell.each_in(row, [&](Index column, Index place) {
      const double unit =
          sell.row_scales != nullptr ? double{sell.row_scales[row]} * sell.column_scales[column] : 1;
      const bool is_apart = sell.diagonal != nullptr && column == row;
      indices[k] = static_cast<Column>(column);
      a.value<Wide<V>>(k++) =
          is_apart ? cast<Wide<V>>(sell.diagonal[row])
                   : times(static_cast<const V*>(sell.values)[place], cast<Wide<V>>(sell.scale * unit));
    });
  }
};

}  // namespace lafem::detail::arch
