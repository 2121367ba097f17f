// Sliced ELL. 32 rows make a slice, which is stored column by column, so that neighbouring threads or SIMD
// lanes read neighbouring values. A mask says which rows have an entry in a slice column.
#pragma once

#include <lafem/arch/engine/atomics.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail {

inline constexpr int slice_rows = 32;

/// How a slice says where its entries lie.
enum class SliceKind : unsigned short {
  diagonal,  ///< at the base plus the lane; every lane has a value
  near,      ///< at the base plus 16 bits; only the lanes in the mask have a value
  far,       ///< the same with 32 bits
};

struct alignas(16) Slice {
  Index first_value;
  Index first_column;
  Index first_offset;  ///< in units of 16 bits
  unsigned short width;
  SliceKind kind;
  unsigned long_rows;  ///< a bit for each row that is stored apart
};

struct alignas(8) SliceColumn {
  Column base;
  unsigned mask;
};

/// Rows that would hold up their slice. They are cut into segments, whose sums are taken side by side.
struct LongRows {
  static constexpr Index segment_length = 4096;

  Index count;
  Index segments;
  const Column* rows;
  const Index* first_segment;  ///< count + 1
  const Index* offsets;        ///< segments + 1, into the indices
  const Column* indices;
  Index first_value;

  /// The segments of one of the rows.
  LAFEM_HOST_DEVICE const Index* segments_of(Index row) const {
    return first_segment + first_at_least(rows, Index{0}, count, row);
  }
};

using SellTypes = List<Half, BFloat16, Fixed16, float, double, Complex<float>, Complex<double>>;

/// With 16-bit values V, the matrix is D + scale R V C, where D, R and C are diagonal and each may be
/// missing.
struct SellView {
  Index rows;
  Index columns;
  Index nonzeros;
  Index bytes;
  const Slice* slices;
  const SliceColumn* slice_columns;
  const unsigned short* offsets;
  LongRows long_rows;

  void* values;
  Format format;
  float scale;
  float* diagonal;
  const float* row_scales;
  const float* column_scales;

  void* segment_sums;  ///< scratch
  void* scaled_x;      ///< scratch, for C x

  /// Calls visit(column, place among the values) for each entry of a row, from the left.
  template <class Visit>
  LAFEM_HOST_DEVICE void each_in(Index row, const Visit& visit) const {
    const Slice slice = slices[row / slice_rows];
    const auto lane = static_cast<int>(row % slice_rows);
    if ((slice.long_rows >> lane & 1U) != 0) {
      const Index* const segment = long_rows.segments_of(row);
      for (Index k = long_rows.offsets[segment[0]]; k < long_rows.offsets[segment[1]]; ++k)
        visit(long_rows.indices[k], long_rows.first_value + k);
      return;
    }
    for (int k = 0, before = 0; k < slice.width; ++k) {
      const auto [base, mask] = slice_columns[slice.first_column + k];
      if (slice.kind == SliceKind::diagonal) {
        if ((mask >> lane & 1U) != 0) visit(base + lane, slice.first_value + k * slice_rows + lane);
        continue;
      }
      const int place = before + count_bits(mask & ((1U << lane) - 1));
      if ((mask >> lane & 1U) != 0) visit(base + offset_at(slice, place), slice.first_value + place);
      before += count_bits(mask);
    }
  }

  LAFEM_HOST_DEVICE Column offset_at(const Slice& slice, int place) const {
    const unsigned short* const first = offsets + slice.first_offset;
    return slice.kind == SliceKind::near ? first[place] : reinterpret_cast<const Column*>(first)[place];
  }

  /// A row's result, given the sum over its slice.
  template <class V, class T>
  LAFEM_HOST_DEVICE T complete(Index row, T sum, bool is_long, const T* x) const {
    if (is_long) {
      const Index* const segment = long_rows.segments_of(row);
      for (Index k = segment[0]; k < segment[1]; ++k) sum += static_cast<const T*>(segment_sums)[k];
    }
    if constexpr (sizeof(V) == 2) {
      sum *= row_scales != nullptr ? scale * row_scales[row] : scale;
      if (diagonal != nullptr && diagonal[row] != 0) sum += diagonal[row] * x[row];
    }
    return sum;
  }

  /// The vector that the values multiply.
  template <class T>
  LAFEM_HOST_DEVICE const T* source(const T* x) const {
    return column_scales != nullptr ? static_cast<const T*>(scaled_x) : x;
  }

  /// Whether a product uses scratch, and so takes one vector at a time.
  bool uses_scratch() const { return column_scales != nullptr || long_rows.count > 0; }
};

}  // namespace lafem::detail
