// Most updates in a sparse factorisation are small, and go to scattered places. BLAS would copy both operands
// and write a product that then had to be scattered; these kernels scatter it from the registers.
#include <lafem/arch/generic/lanes.hpp>
#include <lafem/arch/generic/panel_kernels.hpp>
#include <lafem/arch/generic/targets.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

namespace lafem::detail::generic {
namespace {

/// A tile of sums is two registers high, and as wide as the remaining registers allow. A complex column has
/// two sums, for the real and the imaginary parts of its factors.
template <class T, class Target>
constexpr int tile_width = Target::register_bytes == 64 ? (is_complex<T> ? 6 : 8) : (is_complex<T> ? 3 : 6);

/// to(places[i], places[j]) -= sum over k of left(i, k) d_k right(j, k), for j < columns and j <= i < rows.
template <class T, class Target>
struct ScatteredProduct {
  using L = Lanes<T, Target>;
  static constexpr int across = tile_width<T, Target>;

  /// A tile's sums over so many columns take longer than a read from memory.
  static constexpr int long_sum = 16;

  /// `pivots` is the diagonal of the matrix that `left` and `right` lie in.
  void run(const T* left, const T* right, const T* pivots, T* room) const {
    pack(room, right, pivots);
    int row = 0;
    for (; row + L::entries < rows; row += 2 * L::entries) strip<2>(row, left + row, room);
    if (row < rows) strip<1>(row, left + row, room);
  }

  T* to;
  Index to_stride;
  const int* places;
  Index stride;
  int rows;
  int columns;
  int depth;

 private:
  void pack(T* __restrict packed, const T* right, const T* pivots) const {
    for (int first = 0; first < columns; first += across) {
      const int count = smaller(across, columns - first);
      for (int k = 0; k < depth; ++k, packed += across) {
        const T pivot = pivots[k * (stride + 1)];
        const T* const from = right + first + k * stride;
        if (count == across) {
          for (int j = 0; j < across; ++j) packed[j] = from[j] * pivot;
        } else {
          for (int j = 0; j < across; ++j) packed[j] = j < count ? from[j] * pivot : T{};
        }
      }
    }
  }

  /// Rows that serve several tiles are first copied side by side, so that they stay in the nearest cache.
  template <int down>
  void strip(int row, const T* left, T* room) const {
    const int end = smaller(columns, row + down * L::entries);
    const T* const next = left + down * L::entries;
    Index step = stride;
    if (end > 2 * across) {
      T* const copy = room + round_up(round_up(columns, across) * depth, 2 * L::entries);
      for (int k = 0; k < depth; ++k) {
        for (int i = 0; i < down; ++i) {
          L entries;
          entries.load(left + k * stride + i * L::entries);
          entries.store(copy + (k * down + i) * L::entries);
        }
      }
      left = copy;
      step = down * L::entries;
    }
    for (int column = 0; column < end; column += across) {
      const int ahead = column / across % 2 == 0 ? down * L::entries - 1 : L::entries - 1;
      tile<down>(row, column, left, step, room + column * depth, next + ahead);
    }
  }

  /// While it sums, it fetches its targets and a row of the next strip, which starts at `ahead`.
  template <int down>
  void tile(int row, int column, const T* left, Index step, const T* right, const T* ahead) const {
    for (int j = column; depth >= long_sum && j < smaller(column + across, columns); ++j) {
      for (int i = 0; i <= down; ++i)
        __builtin_prefetch(to + places[j] * to_stride + places[smaller(row + i * L::entries, rows - 1)], 1);
    }
    L sums[down][across];
    L sum[down][across]{};
    L imaginary[down][across]{};
    for (int k = 0; k < depth; ++k, left += step, right += across, ahead += stride) {
      __builtin_prefetch(ahead, 0, 2);
      L entries[down];
#pragma GCC unroll 2
      for (int i = 0; i < down; ++i) entries[i].load(left + i * L::entries);
      // In this order each factor needs a register only briefly. AVX2 has just one to spare.
#pragma GCC unroll 8
      for (int j = 0; j < across; ++j) {
#pragma GCC unroll 2
        for (int i = 0; i < down; ++i) sum[i][j].held += real(right[j]) * entries[i].held;
        if constexpr (is_complex<T>) {
#pragma GCC unroll 2
          for (int i = 0; i < down; ++i) imaginary[i][j].held += right[j].im * entries[i].held;
        }
      }
    }
#pragma GCC unroll 16
    for (int e = 0; e < down * across; ++e) {
      L& total = sums[e / across][e % across];
      if constexpr (is_complex<T>) {
        total.turn(imaginary[e / across][e % across]);
        total.held += sum[e / across][e % across].held;
      } else {
        total = sum[e / across][e % across];
      }
    }
    for (int i = 0; i < down; ++i) scatter(row + i * L::entries, column, sums[i]);
  }

  void scatter(int row, int column, const L* sums) const {
    const int count = smaller(L::entries, rows - row);
    const int* const own = places + row;
    const bool is_run = count == L::entries && own[count - 1] - own[0] == count - 1;
    for (int j = 0; j < smaller(across, columns - column); ++j) {
      T* const target = to + places[column + j] * to_stride;
      if (is_run) {
        L entries;
        entries.load(target + own[0]);
        entries.held -= sums[j].held;
        entries.store(target + own[0]);
      } else {
        T terms[L::entries];
        sums[j].store(terms);
        for (int i = 0; i < count; ++i) target[own[i]] -= terms[i];
      }
    }
  }
};

template <class T>
struct Update {
  template <class Target>
  static void run(const PanelPair<T>* target, const PanelPair<T>* source, int first, int count,
                  const int* places, T* room) {
    for (int side = 0; side < (source->lower == source->upper ? 1 : 2); ++side) {
      const T* const left = side == 0 ? source->lower : source->upper;
      const T* const right = side == 0 ? source->upper : source->lower;
      const ScatteredProduct<T, Target> product{side == 0 ? target->lower : target->upper,
                                                target->height,
                                                places,
                                                source->height,
                                                source->height - first,
                                                count,
                                                source->width};
      product.run(left + first, right + first, left, room);
    }
  }
};

/// y -= a x
template <class T>
void subtract_multiple(T* __restrict y, const T* __restrict x, T a, int count) {
  for (int i = 0; i < count; ++i) y[i] -= a * x[i];
}

/// The largest real or imaginary part, or infinity if one is not a number. The bits of floating-point numbers
/// without their signs rise with them, and a maximum of integers vectorises.
template <class T>
double largest_part(const T* x, int count) {
  using Bits = Select<sizeof(Real<T>) == 4, std::int32_t, std::int64_t>;
  const auto size = [](Real<T> part) { return bit_cast<Bits>(part) & std::numeric_limits<Bits>::max(); };
  Bits most = 0;
  for (int i = 0; i < count; ++i) most = larger(most, larger(size(real(x[i])), size(imag(x[i]))));
  return bit_cast<Real<T>>(smaller(most, size(std::numeric_limits<Real<T>>::infinity())));
}

template <class T>
struct FactorPanel {
  /// Left-looking, by the columns of one tile at a time.
  template <class Target>
  static void run(const PanelPair<T>* panel, const int* places, T* room, double null_pivot, char* is_null,
                  PivotRecord* record) {
    constexpr int across = tile_width<T, Target>;
    for (int first = 0; first < panel->width; first += across) {
      const int end = smaller(first + across, panel->width);
      const PanelPair<T> finished{panel->lower, panel->upper, panel->height, first};
      if (first > 0)
        Update<T>::template run<Target>(panel, &finished, first, end - first, places + first, room);
      for (int j = first; j < end; ++j) is_null[j] = eliminate(*panel, first, j, null_pivot, *record);
    }
  }

 private:
  /// Finishes column j, which lacks only the updates by the columns from `first` on. Returns whether its
  /// pivot is null.
  static bool eliminate(const PanelPair<T>& panel, int first, int j, double null_pivot, PivotRecord& record) {
    const Index height = panel.height;
    const int count = panel.height - j;
    const int sides = panel.lower == panel.upper ? 1 : 2;
    T* const columns[] = {panel.lower + j * height + j, panel.upper + j * height + j};
    double sizes[2];
    for (int side = 0; side < sides; ++side) {
      for (int k = first; k < j; ++k) {
        const Index back = (j - k) * height;
        subtract_multiple(columns[side], columns[side] - back,
                          panel.lower[k * height + k] * *(columns[1 - side] - back), count);
      }
      sizes[1] = sizes[side] = largest_part(columns[side], count);
    }

    const bool is_null = null_pivot > 0 && larger(sizes[0], sizes[1]) <= null_pivot;
    const T pivot = is_null ? cast<T>(1.0) : *columns[0];
    const double size = largest_part(&pivot, 1);
    const double growth = sizes[0] * sizes[1] / size;
    record.smallest = smaller(record.smallest, size);
    record.growth = is_finite(growth) ? larger(record.growth, growth) : HUGE_VAL;
    const T inverse = is_null ? T{} : cast<T>(1.0) / pivot;
    for (int side = 0; side < sides; ++side) {
      T* const column = columns[side];
      column[0] = pivot;
      for (int i = 1; i < count; ++i) column[i] = column[i] * inverse;
    }
    return is_null;
  }
};

template <class T>
struct Forward {
  template <class Target>
  static void run(const T* panel, int height, int width, T* x) {
    for (int j = 0; j + 1 < width; ++j)
      subtract_multiple(x + j + 1, panel + Index{j} * height + j + 1, x[j], width - j - 1);
  }
};

template <class T>
struct Subtract {
  template <class Target>
  static void run(const T* a, int height, int width, int count, const T* x, const int* rows, T* y) {
    using L = Lanes<T, Target>;
    constexpr int most_rows = 4096 / sizeof(T);
    constexpr int together = 4;  // columns, each of which is a stream from memory
    for (int first = 0; first < count; first += most_rows) {
      const int own = smaller(most_rows, count - first);
      alignas(line_bytes) T sums[most_rows];
      for (int i = 0; i < own; i += L::entries) L{}.store(sums + i);
      int k = 0;
      for (; k + together <= width; k += together)
        add_columns<L, together>(sums, a + first + Index{k} * height, height, x + k, own);
      for (; k < width; ++k) add_columns<L, 1>(sums, a + first + Index{k} * height, height, x + k, own);
      for (int i = 0; i < own; ++i) y[rows[first + i]] -= sums[i];
    }
  }

 private:
  template <class L, int columns>
  static void add_columns(T* sums, const T* a, Index height, const T* x, int count) {
    T weights[columns];
    for (int k = 0; k < columns; ++k) weights[k] = x[k];
    for (int i = 0; i < count; i += L::entries) {
      L sum;
      sum.load(sums + i);
#pragma GCC unroll 4
      for (int k = 0; k < columns; ++k) {
        L entries;
        entries.load(a + i + k * height);
        sum.held += real(weights[k]) * entries.held;
        if constexpr (is_complex<T>) {
          entries.turn(entries);
          sum.held += weights[k].im * entries.held;
        }
      }
      sum.store(sums + i);
    }
  }
};

template <class T>
struct Backward {
  /// The rows below the diagonal block come first, so that the panel is read in the order of memory.
  template <class Target>
  static void run(const T* panel, int height, int width, T* x) {
    constexpr int together = 4;  // columns, whose sums do not wait for each other
    const auto subtract_below = [&]<int columns>(int first) {
      const T* const a = panel + Index{first} * height;
      const auto sums = dots<Target, columns>(a + width, height, x + width, height - width);
      for (int k = 0; k < columns; ++k)
        x[first + k] = x[first + k] / a[Index{k} * height + first + k] - sums[k];
    };
    int first = 0;
    for (; first + together <= width; first += together) subtract_below.template operator()<together>(first);
    for (; first < width; ++first) subtract_below.template operator()<1>(first);
    for (int j = width - 2; j >= 0; --j)
      x[j] -= dots<Target, 1>(panel + Index{j} * height + j + 1, height, x + j + 1, width - j - 1)[0];
  }

 private:
  /// The products of so many columns with x. It conjugates nothing.
  template <class Target, int columns>
  static std::array<T, columns> dots(const T* a, Index height, const T* x, int count) {
    using L = Lanes<T, Target>;
    std::array<T, columns> sums{};
    int i = 0;
    if (count >= L::entries) {
      L straight[columns]{};
      L crossed[columns]{};
      for (; i + L::entries <= count; i += L::entries) {
        L right;
        L turned;
        right.load(x + i);
        if constexpr (is_complex<T>) turned.turn(right);
#pragma GCC unroll 4
        for (int k = 0; k < columns; ++k) {
          L left;
          left.load(a + k * height + i);
          straight[k].held += left.held * right.held;
          if constexpr (is_complex<T>) crossed[k].held += left.held * turned.held;
        }
      }
#pragma GCC unroll 4
      for (int k = 0; k < columns; ++k) sums[k] = total(straight[k], crossed[k]);
    }
    for (; i < count; ++i) {
      for (int k = 0; k < columns; ++k) sums[k] += a[k * height + i] * x[i];
    }
    return sums;
  }

  /// For complex numbers, the lanes hold re re and im im in turn; and -re im and im re.
  template <class L>
  static T total(const L& straight, const L& crossed) {
    Real<T> parts[2][L::parts];
    straight.store(parts[0]);
    crossed.store(parts[1]);
#pragma GCC unroll 3
    for (int half = L::parts / 2; half >= 2; half /= 2) {
      for (int k = 0; k < half; ++k) parts[0][k] += parts[0][k + half];
      for (int k = 0; k < half; ++k) parts[1][k] += parts[1][k + half];
    }
    if constexpr (is_complex<T>) return {parts[0][0] - parts[0][1], parts[1][1] - parts[1][0]};
    else return parts[0][0] + parts[0][1];
  }
};

}  // namespace

template <class T>
PanelKernels<T> PanelKernels<T>::for_this_processor() {
  return {compiled_for_this_processor<Update<T>>(), compiled_for_this_processor<FactorPanel<T>>(),
          compiled_for_this_processor<Forward<T>>(), compiled_for_this_processor<Subtract<T>>(),
          compiled_for_this_processor<Backward<T>>()};
}

template struct PanelKernels<float>;
template struct PanelKernels<double>;
template struct PanelKernels<Complex<float>>;
template struct PanelKernels<Complex<double>>;

}  // namespace lafem::detail::generic
