// Complex numbers for kernels, laid out as std::complex, whose arithmetic is not available on the
// device and does not vectorise on the host. The functions below take real numbers too.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail {

template <class R>
struct Complex {
  R re;
  R im;

  friend LAFEM_HOST_DEVICE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend LAFEM_HOST_DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend LAFEM_HOST_DEVICE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend LAFEM_HOST_DEVICE Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
  friend LAFEM_HOST_DEVICE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  /// Smith's division, which does not square the divisor and so keeps its whole range.
  friend LAFEM_HOST_DEVICE Complex operator/(Complex a, Complex b) {
    const bool turn =
        larger(b.re, -b.re) < larger(b.im, -b.im);  // both by -i; selects, so that it vectorises
    a = {turn ? a.im : a.re, turn ? -a.re : a.im};
    b = {turn ? b.im : b.re, turn ? -b.re : b.im};
    const R ratio = b.im / b.re;
    const R divisor = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
  }

  friend LAFEM_HOST_DEVICE bool operator==(Complex a, Complex b) { return (a.re == b.re) & (a.im == b.im); }
  LAFEM_HOST_DEVICE Complex& operator+=(Complex b) { return *this = *this + b; }
  LAFEM_HOST_DEVICE Complex& operator-=(Complex b) { return *this = *this - b; }
};

template <class T>
inline constexpr bool is_complex = false;
template <class R>
inline constexpr bool is_complex<Complex<R>> = true;

template <class T>
LAFEM_HOST_DEVICE auto real(T x) {
  if constexpr (is_complex<T>) return x.re;
  else return x;
}

template <class T>
LAFEM_HOST_DEVICE auto imag(T x) {
  if constexpr (is_complex<T>) return x.im;
  else return T{};
}

template <class T>
LAFEM_HOST_DEVICE T conj(T x) {
  if constexpr (is_complex<T>) return {x.re, -x.im};
  else return x;
}

template <class T>
using Real = decltype(real(T{}));

/// Part by part, so that it vectorises.
template <class T>
LAFEM_HOST_DEVICE T zero_if(bool condition, T x) {
  if constexpr (is_complex<T>) return {zero_if(condition, x.re), zero_if(condition, x.im)};
  else return condition ? T{} : x;
}

/// |x|^2
template <class T>
LAFEM_HOST_DEVICE Real<T> abs2(T x) {
  if constexpr (is_complex<T>) return x.re * x.re + x.im * x.im;
  else return x * x;
}

/// The root of a number that is not subnormal. A GPU's own branches for each, which holds up the loads around
/// it.
LAFEM_HOST_DEVICE double root_of_normal(double square) {
#ifdef __CUDA_ARCH__
  double inverse;  // of the root, to 20 bits; two steps of Newton's method follow
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(square));
  const double half = inverse / 2;
  double root = square * inverse;
  root = fma(fma(-root, half, 0.5), root, root);
  root = fma(fma(-root, root, square), half, root);
  return root > 0 ? root : square;  // zero and infinity have become NaN
#else
  return __builtin_sqrt(square);
#endif
}

/// |x|, with no overflow or underflow on the way.
template <class T>
LAFEM_HOST_DEVICE double magnitude(T x) {
  if constexpr (is_same<T, Complex<float>>) {
    return root_of_normal(abs2(Complex<double>{x.re, x.im}));
  } else if constexpr (is_complex<T>) {
    const double size = larger(magnitude(x.re), magnitude(x.im));
    const double down = size > 0x1p500 ? 0x1p-600 : (size < 0x1p-500 ? 0x1p600 : 1.0);
    const double up = size > 0x1p500 ? 0x1p600 : (size < 0x1p-500 ? 0x1p-600 : 1.0);
    return up * __builtin_sqrt(abs2(down * Complex<double>{x.re, x.im}));
  } else {
    return __builtin_fabs(static_cast<double>(x));
  }
}

template <class T>
LAFEM_HOST_DEVICE bool is_finite(T x) {
  if constexpr (is_complex<T>) return is_finite(x.re) && is_finite(x.im);
  else return magnitude(x) <= 0x1.fffffffffffffp1023;
}

/// Converts between any two number types, rounding once. A real target takes the real part.
template <class To, class From>
LAFEM_HOST_DEVICE To cast(From x) {
  if constexpr (is_same<To, From>) return x;
  else if constexpr (is_complex<To>) return {cast<Real<To>>(real(x)), cast<Real<To>>(imag(x))};
  else if constexpr (sizeof(Real<From>) < sizeof(float)) return To(static_cast<float>(real(x)));
  else return To(real(x));
}

}  // namespace lafem::detail
