// What reductions gather in. An accumulator is a few doubles that start at zero, so that loops can keep
// many side by side. It has add() for functors, and merge() and result() for the loops.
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

/// For an index below 2^52. A cast would not vectorise.
LAFEM_HOST_DEVICE double as_double(Index index) {
  return bit_cast<double>(index | bit_cast<Index>(0x1p52)) - 0x1p52;
}

/// The largest magnitude and its first position, which the result holds as its two parts. NaN is the
/// largest of all. Positions must be added in rising order.
struct Peak {
  static constexpr int words = 2;
  static constexpr Merge across_ranks = Merge::greatest;
  enum { value, position };
  double word[words];

  static LAFEM_HOST_DEVICE bool exceeds(double a, double b) { return !(a <= b) && b == b; }

  static LAFEM_HOST_DEVICE bool beats(const double* a, const double* b) {
    return exceeds(a[value], b[value]) || (!exceeds(b[value], a[value]) && a[position] < b[position]);
  }

  LAFEM_HOST_DEVICE void add(double size, Index index) {
    word[position] = exceeds(size, word[value]) ? as_double(index) : word[position];
    word[value] = exceeds(size, word[value]) ? size : word[value];
  }

  LAFEM_HOST_DEVICE void merge(const Peak& other) {
    if (beats(other.word, word)) *this = other;
  }

  LAFEM_HOST_DEVICE Cell result() const { return {word[value], word[position]}; }
};

/// The greatest number, or with a sign of -1 the least, and its first position, as Peak has them. NaN beats
/// all.
template <int sign>
struct Extreme {
  static constexpr int words = 2;
  static constexpr Merge across_ranks = sign > 0 ? Merge::greatest : Merge::least;
  enum { value, place };  ///< the value times the sign; the position plus one, so that zero means none yet
  double word[words];

  LAFEM_HOST_DEVICE void add(double x, Index index = 0) {
    const bool wins = word[place] == 0 || Peak::exceeds(sign * x, word[value]);
    word[place] = wins ? as_double(index + 1) : word[place];
    word[value] = wins ? sign * x : word[value];
  }

  LAFEM_HOST_DEVICE void merge(const Extreme& other) {
    if (other.word[place] != 0 && (word[place] == 0 || Peak::beats(other.word, word))) *this = other;
  }

  LAFEM_HOST_DEVICE Cell result() const {
    constexpr double infinity = bit_cast<double>(0x7ff0000000000000L);
    return {sign * (word[place] == 0 ? -infinity : word[value]), word[place] - 1};
  }
};

/// The greatest number alone.
struct Greatest : Extreme<1> {
  static constexpr Merge across_ranks = Merge::greatest_value;
  LAFEM_HOST_DEVICE Cell result() const { return {Extreme::result().re, 0}; }
};

/// An accumulator whose words lie `stride` apart.
template <class Accumulator>
LAFEM_HOST_DEVICE Accumulator read_words(const double* from, Index stride) {
  Accumulator accumulator;
  for (int k = 0; k < Accumulator::words; ++k) accumulator.word[k] = from[k * stride];
  return accumulator;
}

template <class Accumulator>
LAFEM_HOST_DEVICE void write_words(double* to, Index stride, const Accumulator& accumulator) {
  for (int k = 0; k < Accumulator::words; ++k) to[k * stride] = accumulator.word[k];
}

}  // namespace lafem::detail
