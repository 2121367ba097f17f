// The two 16-bit storage formats. They have no arithmetic of their own: they widen to float.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem {
namespace detail {

/// Narrows towards zero and sets the last bit if anything was lost. Rounding the result to 16 bits
/// then equals rounding the double directly; going through the nearest float would round twice.
LAFEM_HOST_DEVICE float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double back = nearest;
  const unsigned overshot = __builtin_fabs(back) > __builtin_fabs(value) ? 1 : 0;
  const unsigned inexact = back != value ? 1 : 0;
  return bit_cast<float>((bit_cast<unsigned>(nearest) - overshot) | inexact);
}

// No function lies beside these types, so that none turns up among a user's overloads for them.
namespace float16 {

/// IEEE binary16: 5 exponent bits, 10 fraction bits.
struct HalfEncoding {
  static LAFEM_HOST_DEVICE float decode(unsigned short bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const unsigned magnitude = bits & 0x7fffU;
    const unsigned normal = (magnitude << 13) + ((magnitude >= 0x7c00U ? 255U - 31U : 127U - 15U) << 23);
    const auto subnormal = bit_cast<unsigned>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    return bit_cast<float>((magnitude < 0x400U ? subnormal : normal) | ((bits & 0x8000U) << 16));
#endif
  }

  static LAFEM_HOST_DEVICE unsigned short encode(float value) {
#ifdef __CUDA_ARCH__
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const unsigned magnitude = bit_cast<unsigned>(value) & 0x7fffffffU;
    const unsigned normal = (magnitude - ((127U - 15U) << 23) + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    // Floats near 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
    const unsigned subnormal =
        bit_cast<unsigned>(bit_cast<float>(magnitude) + 0.5F) - bit_cast<unsigned>(0.5F);
    const unsigned number = magnitude < bit_cast<unsigned>(0x1p-14F) ? subnormal : smaller(normal, 0x7c00U);
    const unsigned sign = (bit_cast<unsigned>(value) >> 16) & 0x8000U;
    return static_cast<unsigned short>(sign | (magnitude > 0x7f800000U ? 0x7e00U : number));
#endif
  }
};

/// The upper half of a float: 8 exponent bits, 7 fraction bits.
struct BFloat16Encoding {
  static LAFEM_HOST_DEVICE float decode(unsigned short bits) { return bit_cast<float>(unsigned{bits} << 16); }

  static LAFEM_HOST_DEVICE unsigned in_high_bits(float value) {
    const auto bits = bit_cast<unsigned>(value);
    return value != value ? 0x7fff0000U : bits + 0x7fffU + ((bits >> 16) & 1U);
  }

  static LAFEM_HOST_DEVICE unsigned short encode(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    unsigned short bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return static_cast<unsigned short>(in_high_bits(value) >> 16);
#endif
  }
};

/// The class behind Half and BFloat16. It stores 16 bits, and converts to float for all arithmetic.
template <class Encoding>
class Float16 {
 public:
  /// Leaves the bits unset, as a float's would be.
  Float16() = default;

  /// Rounds once, to the nearest value, ties to even.
  LAFEM_HOST_DEVICE Float16(float value) : bits_(Encoding::encode(value)) {}
  LAFEM_HOST_DEVICE Float16(double value) : Float16(round_to_odd(value)) {}
  template <class Integer>
    requires requires(Integer i) { i % 2; }
  LAFEM_HOST_DEVICE Float16(Integer value) : Float16(static_cast<double>(value)) {}

  /// Widens to float, which is exact.
  LAFEM_HOST_DEVICE operator float() const { return Encoding::decode(bits_); }

  /// Returns the number that has this bit pattern.
  static LAFEM_HOST_DEVICE Float16 from_bits(unsigned short bits) {
    Float16 value;
    value.bits_ = bits;
    return value;
  }

  /// The bit pattern, with the sign in the highest bit.
  LAFEM_HOST_DEVICE unsigned short bits() const { return bits_; }

 private:
  unsigned short bits_;
};

}  // namespace float16

using float16::BFloat16Encoding;
using float16::Float16;
using float16::HalfEncoding;

}  // namespace detail

/// IEEE half precision, with the bits of CUDA's __half: 3 digits, magnitudes from 6e-8 to 65504.
using Half = detail::Float16<detail::HalfEncoding>;

/// Brain floating point, with the bits of CUDA's __nv_bfloat16: 2 digits, the range of float.
using BFloat16 = detail::Float16<detail::BFloat16Encoding>;

}  // namespace lafem
