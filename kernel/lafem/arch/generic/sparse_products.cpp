#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/lanes.hpp>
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

/// For the short rows of a prolongation, where a loop over each would end by a mispredicted branch. A group's
/// terms are formed in one loop, and each row then sums eight of them under a mask.
struct ShortRows {
  static constexpr int group = block;
  static constexpr int longest_mean = 6;
  CsrView a;

  static bool suits(const CsrView& a) { return a.rows >= 2 * a.columns && a.mean_length() <= longest_mean; }

  template <class Target>
  void sum(float* sums, Index first, int count, const float* x) const {
    using Four [[gnu::vector_size(16)]] = float;
    using Lane [[gnu::vector_size(16)]] = int;
    constexpr int masked = 8;
    constexpr int room = 2 * longest_mean * group;
    const Index begin = a.offsets[first];
    const Index total = a.offsets[first + count] - begin;
    if (total > room) return CsrRows<float>{a}.sum<Target>(sums, first, count, x);

    float terms[room + masked];
    for (Index k = 0; k < total; k += line_bytes / sizeof(float)) {
      prefetch_stream(&a.value<float>(begin + k));
      prefetch_stream(a.indices + begin + k);
    }
    for (Index k = 0; k < total; ++k) terms[k] = a.value<float>(begin + k) * x[a.indices[begin + k]];
    std::fill_n(terms + total, masked, 0.0F);
    const float* own = terms;
    for (int i = 0; i < count; ++i) {
      const auto length = static_cast<int>(a.length(first + i));
      Four fours[2];
      std::memcpy(fours, own, sizeof fours);
      const Four sum =
          (Lane{0, 1, 2, 3} < length ? fours[0] : 0) + (Lane{4, 5, 6, 7} < length ? fours[1] : 0);
      sums[i] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
      for (int k = masked; k < length; ++k) sums[i] += own[k];
      own += length;
    }
  }
};

/// The sums of a row of blocks, with one for each entry of a block.
template <class T, int area, int width>
class BlockSums {
 public:
  void add(const T* values, const T* x) {
#pragma GCC unroll 36
    for (int e = 0; e < area; ++e) sums_[e] += values[e] * x[e % width];
  }

  T operator[](int entry) const { return sums_[entry]; }

 private:
  std::array<T, area> sums_{};
};

/// Real blocks are read four entries at a time, which g++ does not find by itself. The last four may overlap
/// those before.
template <std::floating_point T, int area, int width>
class BlockSums<T, area, width> {
 public:
  void add(const T* values, const T* x) {
#pragma GCC unroll 9
    for (int k = 0; k < count; ++k) {
      const int e = start_of(k);
      Four entries;
      entries.load(values + e);
      const Four factors{{x[e % width], x[(e + 1) % width], x[(e + 2) % width], x[(e + 3) % width]}};
      sums_[k].held += entries.held * factors.held;
    }
  }

  T operator[](int entry) const { return sums_[entry / 4].held[entry - start_of(entry / 4)]; }

 private:
  struct Width {
    static constexpr int register_bytes = 4 * sizeof(T);
  };
  using Four = Lanes<T, Width>;

  static constexpr int count = (area + 3) / 4;
  static constexpr int start_of(int k) { return smaller(4 * k, area - 4); }

  Four sums_[count]{};
};

template <int height, int width>
struct BlockRows {
  static constexpr int group = block / height * height;
  static constexpr int area = height * width;
  CsrView a;

  template <class Target, class T>
  void sum(T* sums, Index first, int count, const T* x) const {
    for (Index row = first / height; row < (first + count) / height; ++row, sums += height) {
      BlockSums<T, area, width> sum;
      for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
        const T* const values = &a.value<T>(k * area);
        for (int e = 0; e < area; e += line_bytes / sizeof(T)) prefetch_stream(values + e);
        sum.add(values, x + Index{a.indices[k]} * width);
      }
#pragma GCC unroll 6
      for (int r = 0; r < height; ++r) {
        sums[r] = sum[r * width];
#pragma GCC unroll 6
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
  if (a.format == Format::float32 && product.y.format == a.format && ShortRows::suits(a))
    return multiply_rows<float, false>(ShortRows{a}, a.rows, a.bytes(), product);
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
