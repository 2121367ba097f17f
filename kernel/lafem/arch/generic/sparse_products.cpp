#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/row_loop.hpp>

namespace lafem::detail::generic {
namespace {

template <class V>
struct CsrRows {
  static constexpr int group = block;
  CsrView a;

  template <class Target, class T>
  void sum(T* sums, Index first, int count, const T* x) const {
    for (Index i = 0, begin = a.offsets[first]; i < count; ++i) {
      const Index end = a.offsets[first + i + 1];
      sums[i] = sum_entries(static_cast<const V*>(a.values), a.indices, x, begin, end);
      begin = end;
    }
  }
};

/// Each entry of a block has a sum of its own, so that a block takes a few vector instructions.
template <int height, int width>
struct BlockRows {
  static constexpr int group = block / height * height;
  static constexpr int area = height * width;
  CsrView a;

  template <class Target, class T>
  void sum(T* sums, Index first, int count, const T* x) const {
    for (Index row = first / height; row < (first + count) / height; ++row, sums += height) {
      std::array<T, area> sum{};
      for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
        const T* const values = &a.value<T>(k * area);
        const T* const entries = x + Index{a.indices[k]} * width;
        for (int e = 0; e < area; e += line_bytes / sizeof(T)) prefetch_stream(values + e);
#pragma GCC unroll 36
        for (int e = 0; e < area; ++e) sum[e] += values[e] * entries[e % width];
      }
      for (int r = 0; r < height; ++r) {
        sums[r] = sum[r * width];
        for (int c = 1; c < width; ++c) sums[r] += sum[r * width + c];
      }
    }
  }
};

struct BandedRows {
  static constexpr int group = block;
  BandedView a;

  template <class Target, class T>
  void sum(T* __restrict__ sums, Index first, int count, const T* x) const {
    for (int i = 0; i < count; ++i) sums[i] = {};
    for (Index k = 0; k < a.bands; ++k) {
      const T* const values = static_cast<const T*>(a.values) + first + k * a.stride;
      const Index column = first + a.offsets[k];
      prefetch_stream(values);
      for (Index i = larger<Index>(-column, 0); i < smaller<Index>(count, a.columns - column); ++i)
        sums[i] += values[i] * x[column + i];
    }
  }
};

struct IndirectRows {
  static constexpr int group = block;
  IndirectView a;

  template <class Target, class T>
  void sum(T* sums, Index first, int count, const T* x) const {
    for (int i = 0; i < count; ++i) sums[i] = a.row_sum(first + i, x);
  }
};

}  // namespace

void multiply(const CsrView& a, const Product& product) {
  if (multiply_in_panels({a}, product)) return;
  with_product_types(ArithmeticTypes{}, a.format, product.y.format, [&]<class V, class T>(V, T) {
    multiply_rows<T, false>(CsrRows<V>{a}, a.rows, a.bytes(), product);
  });
}

void multiply(const BlockCsrView& a, const Product& product) {
  if (multiply_in_panels(a, product)) return;
  with_arithmetic_type(a.blocks.format, [&]<class T>(T) {
    const auto run = [&]<int height, int width>(BlockShape<height, width>) {
      multiply_rows<T, !is_complex<T>>(BlockRows<height, width>{a.blocks}, a.rows(),
                                       a.blocks.nonzeros * height * width * Index{sizeof(T)}, product);
    };
    with_block_shape(SquareBlocks{}, a.height, a.width, run);
    if constexpr (!is_complex<T>) with_block_shape(OblongBlocks{}, a.height, a.width, run);
  });
}

void multiply(const BandedView& a, const Product& product) {
  with_arithmetic_type(a.format, [&]<class T>(T) {
    multiply_rows<T, false>(BandedRows{a}, a.rows, a.bands * product.y.bytes(), product);
  });
}

void multiply(const IndirectView& a, const Product& product) {
  with_arithmetic_type(a.csr.format, [&]<class T>(T) {
    multiply_rows<T, false>(IndirectRows{a}, a.csr.rows, a.csr.bytes(), product);
  });
}

}  // namespace lafem::detail::generic
