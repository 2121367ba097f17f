// Block fixed point. 32 consecutive entries share a float scale s = m / 32767, where m is their largest
// magnitude, real and imaginary parts counted apart, and each part is stored as the 16-bit integer nearest to
// v / s.
#pragma once

#include <lafem/scalar/complex.hpp>

namespace lafem {

/// A vector format with the range of float, and an error of at most 1.54e-5 of the largest magnitude in the
/// entry's block. A block that gets an Inf or NaN becomes NaN throughout. Entries are read and set as floats.
struct Fixed16 {
  short steps;  ///< The entry is this multiple of its block's scale.
};

/// Fixed16 for complex entries, which are read and set as std::complex<float>.
struct ComplexFixed16 {
  short re;  ///< The real part is this multiple of the block's scale.
  short im;  ///< The imaginary part is this multiple of the same scale.
};

namespace detail {

template <>
inline constexpr bool is_complex<ComplexFixed16> = true;

template <class S>
inline constexpr bool is_fixed = is_same<S, Fixed16> || is_same<S, ComplexFixed16>;

inline constexpr int fixed_block = 32;

/// Magnitudes order as their bits do, with Inf and NaN on top.
template <class T>
LAFEM_HOST_DEVICE int size_bits(T x) {
  return larger(bit_cast<int>(real(x)) & 0x7fffffff, bit_cast<int>(imag(x)) & 0x7fffffff);
}

/// Never below the least normal float, so that its inverse is finite; a block of zeros has that scale.
LAFEM_HOST_DEVICE float fixed_scale(int largest_bits) {
  return largest_bits >= 0x7f800000 ? bit_cast<float>(0x7fc00000)
                                    : larger(bit_cast<float>(largest_bits) / 32767, 0x1p-126F);
}

/// Floats this large are whole numbers, held in their low bits. That converts faster than a cast does on a
/// GPU.
inline constexpr float whole_float = 0x1.8p23F;

LAFEM_HOST_DEVICE unsigned steps_in_low_bits(float value, float inverse_scale) {
  return bit_cast<unsigned>(value * inverse_scale + whole_float);
}

LAFEM_HOST_DEVICE short to_steps(float value, float inverse_scale) {
  return static_cast<short>(steps_in_low_bits(value, inverse_scale));
}

LAFEM_HOST_DEVICE float from_steps(short steps, float scale) {
#ifdef __CUDA_ARCH__
  return (bit_cast<float>(bit_cast<int>(float{whole_float}) + steps) - whole_float) * scale;
#else
  return static_cast<float>(steps) * scale;
#endif
}

LAFEM_HOST_DEVICE float decode(const Fixed16& x, float scale) { return from_steps(x.steps, scale); }
LAFEM_HOST_DEVICE Complex<float> decode(const ComplexFixed16& x, float scale) {
  return {from_steps(x.re, scale), from_steps(x.im, scale)};
}

LAFEM_HOST_DEVICE void encode(Fixed16& x, float value, float inverse_scale) {
  x.steps = to_steps(value, inverse_scale);
}
LAFEM_HOST_DEVICE void encode(ComplexFixed16& x, Complex<float> value, float inverse_scale) {
  x.re = to_steps(value.re, inverse_scale);
  x.im = to_steps(value.im, inverse_scale);
}

}  // namespace detail
}  // namespace lafem
