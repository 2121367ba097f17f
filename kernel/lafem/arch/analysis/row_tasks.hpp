// Measures and counts of a square matrix's rows, in double precision.
#pragma once

#include <lafem/arch/sparse/survey.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// The k-th of the samples that stand for `count` items, one from each of as many even stretches.
LAFEM_HOST_DEVICE Index sampled(Index k, Index samples, Index count) {
  const Index begin = k * count / samples;
  return begin + static_cast<Index>(random_bits(k) % static_cast<Bits64>((k + 1) * count / samples - begin));
}

/// How often each of a few labels occurs.
struct LabelCounts {
  static constexpr int labels = 4;
  int of[labels]{};
};

/// Each call counts a stretch of rows, so that few atomic additions are needed.
struct CountLabels {
  static constexpr const char* name = "count_rows";
  static constexpr Index stretch = 64;
  const Column* labels;
  Index rows;
  LabelCounts* counts;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    for (int label = 0; label < LabelCounts::labels; ++label) {
      int count = 0;
      for (Index row = k * stretch; row < smaller(rows, (k + 1) * stretch); ++row)
        count += labels[row] == label ? 1 : 0;
      if (count > 0) atomic_add(counts->of[label], count);
    }
  }
};

enum DiagonalSign : Column { zero_sign, positive_sign, negative_sign };

template <class W>
struct LabelDiagonal {
  static constexpr const char* name = "count_rows";
  using Types = WideTypes;
  const W* inverse_diagonal;
  Column* signs;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const W inverse = inverse_diagonal[row];
    signs[row] = inverse == W{} ? zero_sign : (real(inverse) < 0 ? negative_sign : positive_sign);
  }
};

struct LabelLongRow {
  static constexpr const char* name = "count_rows";
  SplitView a;
  Index usual_length;
  Column* is_long;

  LAFEM_HOST_DEVICE void operator()(Index row) const { is_long[row] = a.length(row) > usual_length ? 1 : 0; }
};

/// The inverse of each row's sum of magnitudes.
template <class W>
struct SumRow {
  static constexpr const char* name = "row_sums";
  using Types = WideTypes;
  SplitView a;
  W* inverse_sums;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double sum = 0;
    a.each_in<W>(row, [&](Index /*column*/, W value) { sum += magnitude(value); });
    inverse_sums[row] = cast<W>(is_finite(1 / sum) ? 1 / sum : 0.0);
  }
};

/// Marks the columns that hold an entry other than zero.
template <class W>
struct MarkColumns {
  static constexpr const char* name = "mark_columns";
  using Types = WideTypes;
  SplitView a;
  int* marks;  ///< the bits of floats: zeros at first, and then ones

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    a.each_in<W>(row, [&](Index column, W value) {
      if (!(value == W{})) atomic_max(marks[column], bit_cast<int>(1.0F));
    });
  }
};

/// For a sample of the rows of a rank's own block: the sum of |a_ij - conj(a_ji)| beside the diagonal, over
/// that of |a_ij| + |a_ji|.
template <class W>
struct MeasureSkew {
  static constexpr const char* name = "measure_skew";
  using Types = WideTypes;
  CsrView a;
  Index samples;
  double* shares;  ///< negative for a row without couplings

  LAFEM_HOST_DEVICE void operator()(Index sample) const {
    const Index row = sampled(sample, samples, a.rows);
    double skew = 0;
    double whole = 0;
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (a.indices[k] == row) continue;
      const Index mirror = a.find(a.indices[k], row);
      const W image = mirror >= 0 ? conj(a.value<W>(mirror)) : W{};
      skew += magnitude(a.value<W>(k) - image);
      whole += magnitude(a.value<W>(k)) + magnitude(image);
    }
    shares[sample] = whole > 0 ? skew / whole : -1;
  }
};

}  // namespace lafem::detail::arch
