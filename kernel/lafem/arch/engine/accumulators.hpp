// What reductions gather in. An accumulator is a few doubles, so that loops can keep many side by side. It
// has add() for functors, and merge() and result() for the loops.
#pragma once

#include <lafem/runtime/factor.hpp>

namespace lafem::detail {

/// A sum of W: double or Complex<double>.
template <class W>
struct Sum {
  static constexpr int words = is_complex<W> ? 2 : 1;
  static constexpr Merge across_ranks = Merge::sum;
  double word[words];

  LAFEM_HOST_DEVICE void add(W term) {
    word[0] += real(term);
    if constexpr (is_complex<W>) word[1] += imag(term);
  }

  LAFEM_HOST_DEVICE void merge(const Sum& other) {
    for (int k = 0; k < words; ++k) word[k] += other.word[k];
  }

  LAFEM_HOST_DEVICE Cell result() const { return {word[0], is_complex<W> ? word[words - 1] : 0.0}; }
};

/// The sum of |x|^2.
struct SumOfSquares : Sum<double> {
  template <class T>
  LAFEM_HOST_DEVICE void add(T x) {
    word[0] += abs2(cast<Wide<T>>(x));
  }
};

/// The 2-norm of floats, whose squares always fit a double.
struct SinglesNorm : SumOfSquares {
  static constexpr Merge across_ranks = Merge::norm;
  LAFEM_HOST_DEVICE Cell result() const { return {__builtin_sqrt(word[0]), 0}; }
};

/// The 2-norm of doubles in one pass, without overflow or underflow: tiny and huge entries are scaled by
/// powers of two and summed apart (Blue, 1978).
struct DoublesNorm {
  static constexpr int words = 3;
  static constexpr Merge across_ranks = Merge::norm;
  enum { tiny, middle, huge };
  double word[words];

  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;

  /// A plain sum of squares between these has lost nothing to underflow or overflow.
  static constexpr double least_trusted = 0x1p-900;
  static constexpr double greatest_trusted = 0x1p1020;

  LAFEM_HOST_DEVICE void add(double x) {
    // The huge sum is used only if the middle one overflows, and the tiny one only if the middle one is
    // too small to trust. So an entry does no harm in the wrong sum, except that lowering an ordinary one
    // would give a subnormal square, which some processors take a hundred cycles over.
    const double size = magnitude(x);
    const double raised = x * up;
    const double lowered = (size > 0x1p100 ? x : 0.0) * down;
    word[tiny] += raised * raised;
    word[middle] += x * x;
    word[huge] += lowered * lowered;
  }

  LAFEM_HOST_DEVICE void add(Complex<double> x) {
    add(x.re);
    add(x.im);
  }

  LAFEM_HOST_DEVICE void merge(const DoublesNorm& other) {
    for (int k = 0; k < words; ++k) word[k] += other.word[k];
  }

  LAFEM_HOST_DEVICE Cell result() const {
    if (word[middle] < least_trusted) return {__builtin_sqrt(word[tiny]) * down, 0};
    if (word[middle] > greatest_trusted) return {__builtin_sqrt(word[huge]) * up, 0};
    return {__builtin_sqrt(word[middle]), 0};
  }
};

/// The 2-norm of entries stored as S.
template <class S>
using Norm = Select<is_same<Real<Compute<S>>, double>, DoublesNorm, SinglesNorm>;

/// Whether a is the greater, with NaN above all numbers.
template <class R>
LAFEM_HOST_DEVICE bool exceeds(R a, R b) {
  return !(a <= b) && b == b;  // NOLINT(misc-redundant-expression): b is not NaN
}

inline constexpr double infinity = bit_cast<double>(0x7ff0000000000000L);

/// The greatest number, or with a sign of -1 the least, and its first position, which the result holds as
/// its two parts. NaN beats all. Where nothing exceeds minus infinity, the position is -1.
template <int sign>
struct Extreme {
  static constexpr int words = 2;
  static constexpr Merge across_ranks = sign > 0 ? Merge::greatest : Merge::least;
  enum { value, position };  ///< the value is held times the sign
  double word[words] = {-infinity, -1};

  LAFEM_HOST_DEVICE void merge(const Extreme& other) {
    const bool is_earlier = other.word[position] < word[position];
    if (is_earlier ? !exceeds(word[value], other.word[value]) : exceeds(other.word[value], word[value]))
      *this = other;
  }

  LAFEM_HOST_DEVICE Cell result() const { return {sign * word[value], word[position]}; }
};

/// The same for magnitudes, or their squares; of none, it is zero at zero.
template <bool of_squares>
struct Peak : Extreme<1> {
  LAFEM_HOST_DEVICE Cell result() const {
    if (word[position] < 0) return {0, 0};
    return {of_squares ? __builtin_sqrt(word[value]) : word[value], word[position]};
  }
};

/// What a lane keeps of an Extreme, in words as narrow as the entries: the value, and the low bits of the
/// position. Positions must be added in rising order.
template <int sign, class R>
struct Leader {
  using Low = Select<is_same<R, float>, unsigned, unsigned long>;
  static constexpr int words = 2;
  R word[words] = {static_cast<R>(-infinity), 0};

  LAFEM_HOST_DEVICE void add(R x, Index index) {
    const bool wins = exceeds(sign * x, word[0]);
    word[1] = wins ? bit_cast<R>(static_cast<Low>(index)) : word[1];
    word[0] = wins ? sign * x : word[0];
  }

  LAFEM_HOST_DEVICE Extreme<sign> gathered(Index chunk_start) const {
    const Low step = bit_cast<Low>(word[1]) - static_cast<Low>(chunk_start);
    return {
        {word[0], word[0] == -infinity ? -1 : static_cast<double>(chunk_start + static_cast<Index>(step))}};
  }
};

/// The greatest number alone.
struct Greatest {
  static constexpr int words = 1;
  static constexpr Merge across_ranks = Merge::greatest_value;
  double word[words] = {-infinity};

  LAFEM_HOST_DEVICE void add(double x) { word[0] = exceeds(x, word[0]) ? x : word[0]; }
  LAFEM_HOST_DEVICE void merge(const Greatest& other) { add(other.word[0]); }
  LAFEM_HOST_DEVICE Cell result() const { return {word[0], 0}; }
};

/// An accumulator whose words lie `stride` apart.
template <class Accumulator, class Word>
LAFEM_HOST_DEVICE Accumulator read_words(const Word* from, Index stride) {
  Accumulator accumulator;
  for (int k = 0; k < Accumulator::words; ++k) accumulator.word[k] = from[k * stride];
  return accumulator;
}

template <class Accumulator, class Word>
LAFEM_HOST_DEVICE void write_words(Word* to, Index stride, const Accumulator& accumulator) {
  for (int k = 0; k < Accumulator::words; ++k) to[k * stride] = accumulator.word[k];
}

}  // namespace lafem::detail
