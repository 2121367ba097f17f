// How a block of stored entries becomes plain arrays for the CPU loop, and back.
#pragma once

#include <lafem/arch/generic/lanes.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/scalar/format.hpp>

#include <cstring>
#include <utility>

namespace lafem::detail::generic {

/// A block of entries in the type that S is computed in, with real and imaginary parts apart.
///
/// With `any_order`, a whole block's entries take whichever lanes they reach without crossing the halves of
/// a register. Loops choose that if all their vectors have one format and they need no positions.
template <class S, class Target, bool any_order>
class Planes {
  using R = Real<Compute<S>>;
  static constexpr bool is_paired = is_same<S, ComplexFixed16> || (any_order && sizeof(S) == 2);
  static constexpr bool is_shuffled = any_order && is_same<S, Complex<float>>;

 public:
  Compute<S> get(int lane) const {
    if constexpr (is_complex<S>) return {parts_[lane], parts_[block + lane]};
    else return parts_[lane];
  }

  template <class T>
  void put(int lane, const T& value) {
    if constexpr (sizeof(S) == 2 && !is_fixed<S> && is_same<Real<T>, double>)
      parts_[lane] = round_to_odd(real(value));
    else parts_[lane] = cast<R>(real(value));
    if constexpr (is_complex<S>) parts_[block + lane] = cast<R>(imag(value));
  }

  /// `scale` is that of block fixed point.
  void unpack(const S* from, int count, float scale = 0) {
    if (count < block) unpack_each(from, count, scale);
    else if constexpr (is_same<S, Half>) Target::widen(parts_, from);
    else if constexpr (is_paired) unpack_pairs(from, scale);
    else if constexpr (is_shuffled) split(from, std::make_integer_sequence<int, lanes>{});
    else unpack_each(from, block, scale);
  }

  void pack(S* to, int count, float inverse_scale = 0) const {
    if (count < block) pack_each(to, count, inverse_scale);
    else if constexpr (is_same<S, Half>) Target::narrow(to, parts_);
    else if constexpr (is_paired) pack_pairs(to, inverse_scale);
    else if constexpr (is_shuffled) join(to, std::make_integer_sequence<int, lanes>{});
    else pack_each(to, block, inverse_scale);
  }

  /// The size_bits of the largest part.
  int largest(int count) const {
    int bits = 0;
    if (count == block) {
      for (const R part : parts_) bits = larger(bits, size_bits(part));
    } else {
      for (int lane = 0; lane < count; ++lane) bits = larger(bits, size_bits(get(lane)));
    }
    return bits;
  }

 private:
  static constexpr int size = is_complex<S> ? 2 * block : block;
  static constexpr int lanes = Target::register_bytes / sizeof(R);
  static constexpr int group = 16 / sizeof(R);  // the lanes that the quick shuffles stay within
  using Register = Lanes<R, Target>;

  void unpack_each(const S* from, int count, float scale) {
    for (int lane = 0; lane < count; ++lane) {
      if constexpr (is_fixed<S>) put(lane, decode(from[lane], scale));
      else if constexpr (is_complex<S>) put(lane, S{from[lane].re, from[lane].im});
      else put(lane, R{from[lane]});
    }
  }

  void pack_each(S* to, int count, float inverse_scale) const {
    for (int lane = 0; lane < count; ++lane) {
      if constexpr (is_fixed<S>) {
        encode(to[lane], get(lane), inverse_scale);
      } else if constexpr (is_complex<S>) {
        to[lane].re = parts_[lane];
        to[lane].im = parts_[block + lane];
      } else {
        to[lane] = parts_[lane];
      }
    }
  }

  // Two 16-bit numbers make a word, which shifts and masks take apart with no shuffle.

  void unpack_pairs(const S* from, float scale) {
    for (int i = 0; i < size / 2; ++i) {
      unsigned word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(from) + i * sizeof word, sizeof word);
      if constexpr (is_fixed<S>) {
        parts_[i] = static_cast<float>(static_cast<int>(word << 16) >> 16) * scale;
        parts_[size / 2 + i] = static_cast<float>(static_cast<int>(word) >> 16) * scale;
      } else {
        parts_[i] = bit_cast<float>(word << 16);
        parts_[size / 2 + i] = bit_cast<float>(word & 0xffff0000U);
      }
    }
  }

  void pack_pairs(S* to, float inverse_scale) const {
    for (int i = 0; i < size / 2; ++i) {
      const float low = parts_[i];
      const float high = parts_[size / 2 + i];
      const unsigned word = is_fixed<S> ? (steps_in_low_bits(low, inverse_scale) & 0xffffU) |
                                              steps_in_low_bits(high, inverse_scale) << 16
                                        : BFloat16Encoding::in_high_bits(low) >> 16 |
                                              (BFloat16Encoding::in_high_bits(high) & 0xffff0000U);
      std::memcpy(reinterpret_cast<char*>(to) + i * sizeof word, &word, sizeof word);
    }
  }

  /// Where a lane's real part lies in two registers of complex numbers; and the reverse, in the first.
  static constexpr int source(int lane) {
    return lane / group * group + 2 * lane % group + (2 * lane / group % 2) * lanes;
  }
  static constexpr int origin(int place) {
    return place / group * group + place % group / 2 + place % 2 * lanes;
  }

  template <int... lane>
  void split(const S* from, std::integer_sequence<int, lane...> /*lanes*/) {
    for (int i = 0; i < block; i += lanes) {
      Register a;
      Register b;
      a.load(from + i);
      b.load(from + i + lanes / 2);
      const Register re{__builtin_shufflevector(a.held, b.held, source(lane)...)};
      const Register im{__builtin_shufflevector(a.held, b.held, source(lane) + 1 ...)};
      re.store(parts_ + i);
      im.store(parts_ + block + i);
    }
  }

  template <int... place>
  void join(S* to, std::integer_sequence<int, place...> /*places*/) const {
    for (int i = 0; i < block; i += lanes) {
      Register re;
      Register im;
      re.load(parts_ + i);
      im.load(parts_ + block + i);
      const Register a{__builtin_shufflevector(re.held, im.held, origin(place)...)};
      const Register b{__builtin_shufflevector(re.held, im.held, origin(place) + group / 2 ...)};
      a.store(to + i);
      b.store(to + i + lanes / 2);
    }
  }

  alignas(64) R parts_[size];
};

}  // namespace lafem::detail::generic
