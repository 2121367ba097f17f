#include <lafem/arch/generic/planes.hpp>
#include <lafem/arch/generic/row_loop.hpp>

#include <bit>

namespace lafem::detail::generic {
namespace {

static_assert(slice_rows == block);
constexpr unsigned all_lanes = ~0U;

/// One slice column's values. The values' array has a slice column's room to spare at its end.
template <class V, class Target>
class ColumnValues {
 public:
  explicit ColumnValues(const V* values) : values_(values) {
    for (std::size_t byte = 0; byte < block * sizeof(V); byte += line_bytes)
      prefetch_stream(reinterpret_cast<const char*>(values) + byte);
    if constexpr (sizeof(V) == 2) planes_.unpack(values, block, 1);
  }

  auto operator[](int i) const {
    if constexpr (sizeof(V) == 2) return planes_.get(i);
    else if constexpr (is_complex<V>) return V{values_[i].re, values_[i].im};
    else return values_[i];
  }

 private:
  const V* values_;
  Planes<V, Target, false> planes_;
};

template <class V>
struct SellRows {
  static constexpr int group = slice_rows;
  SellView a;

  template <class Target, class T>
  void sum(T* __restrict__ sums, Index first, int count, const T* x) const {
    const Slice& slice = a.slices[first / slice_rows];
    sum_slice<Target>(sums, slice, a.source(x));
    if (slice.long_rows != 0 || a.row_scales != nullptr || count < group) {
      for (int i = 0; i < count; ++i)
        sums[i] = a.complete<V>(first + i, sums[i], (slice.long_rows >> i & 1U) != 0, x);
    } else if constexpr (sizeof(V) == 2) {  // the same, so that it vectorises
      for (int i = 0; i < group; ++i) sums[i] *= a.scale;
      for (int i = 0; a.diagonal != nullptr && i < group; ++i)
        sums[i] += a.diagonal[first + i] * zero_if(a.diagonal[first + i] == 0, x[first + i]);
    }
  }

  template <class Target, class T>
  void sum_slice(T* __restrict__ sums, const Slice& slice, const T* x) const {
    const unsigned short* const offsets = a.offsets + slice.first_offset;
    prefetch_stream(a.slice_columns + slice.first_column);
    if (slice.kind == SliceKind::diagonal) sum_diagonals<Target>(sums, slice, x);
    else if (slice.kind == SliceKind::near) sum_indexed<Target>(sums, slice, offsets, x);
    else sum_indexed<Target>(sums, slice, reinterpret_cast<const Column*>(offsets), x);
  }

  template <class Target, class T>
  void sum_diagonals(T* __restrict__ sums, const Slice& slice, const T* x) const {
    static constexpr auto lane_bits = [] {
      std::array<Select<sizeof(Real<T>) == 8, unsigned long, unsigned>, block> bits{};
      for (int i = 0; i < block; ++i) bits[i] = 1U << i;
      return bits;
    }();
    T sum[block]{};
    for (int k = 0; k < slice.width; ++k) {
      const auto [base, mask] = a.slice_columns[slice.first_column + k];
      const ColumnValues<V, Target> values(static_cast<const V*>(a.values) + slice.first_value + k * block);
      const T* entries = nullptr;
      T at_the_edge[block];
      if (base >= 0 && Index{base} + block <= a.columns) {
        entries = x + base;
      } else {
        for (int i = 0; i < block; ++i) at_the_edge[i] = (mask >> i & 1U) != 0 ? x[base + i] : T{};
        entries = at_the_edge;
      }
      if (mask == all_lanes) {
        for (int i = 0; i < block; ++i) sum[i] += times(values[i], entries[i]);
      } else {
        for (int i = 0; i < block; ++i)
          sum[i] += times(values[i], zero_if((mask & lane_bits[i]) == 0, entries[i]));
      }
    }
    for (int i = 0; i < block; ++i) sums[i] = sum[i];
  }

  template <class Target, class T, class Offset>
  void sum_indexed(T* __restrict__ sums, const Slice& slice, const Offset* offsets, const T* x) const {
    for (int i = 0; i < block; ++i) sums[i] = {};
    for (int k = 0, before = 0; k < slice.width; ++k) {
      const auto [base, mask] = a.slice_columns[slice.first_column + k];
      const ColumnValues<V, Target> values(static_cast<const V*>(a.values) + slice.first_value + before);
      const Offset* const own = offsets + before;
      const T* const entries = x + base;
      prefetch_stream(own);
      int taken = 0;
      if (mask == all_lanes) {
        for (; taken < block; ++taken) sums[taken] += times(values[taken], entries[own[taken]]);
      } else {
        for (unsigned rest = mask; rest != 0; rest &= rest - 1, ++taken)
          sums[std::countr_zero(rest)] += times(values[taken], entries[own[taken]]);
      }
      before += taken;
    }
  }
};

template <class V, class T>
void fill_scratch(const SellView& a, const T* x) {
  if constexpr (sizeof(V) == 2) {
    parallel_ranges(a.column_scales != nullptr ? a.columns : 0, 1 << 15, [&](Index first, Index end) {
      for (Index i = first; i < end; ++i) static_cast<T*>(a.scaled_x)[i] = a.column_scales[i] * x[i];
    });
  }
  const LongRows& rows = a.long_rows;
  parallel_for(rows.segments, Schedule::dynamic, [&](Index segment) {
    static_cast<T*>(a.segment_sums)[segment] =
        sum_entries(static_cast<const V*>(a.values) + rows.first_value, rows.indices, a.source(x),
                    rows.offsets[segment], rows.offsets[segment + 1]);
  });
}

}  // namespace

void multiply(const SellView& a, const Product& product) {
  with_product_types(SellTypes{}, a.format, product.y.format, [&]<class V, class T>(V, T) {
    if (a.uses_scratch()) fill_scratch<V>(a, static_cast<const T*>(product.x.data));
    multiply_rows<T, true>(SellRows<V>{a}, a.rows, a.bytes, product);
  });
}

}  // namespace lafem::detail::generic
