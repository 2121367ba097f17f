// The reference arithmetic: quadruple precision, sharing no code with the library's kernels.
#pragma once

#include "support/fixture.hpp"

#include <lafem/quad.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace lafem::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A value in quadruple precision, with the sum of the magnitudes that went into it: the scale of the
/// rounding errors that the same computation makes in a lower precision.
struct Exact {
  Quad re = 0;
  Quad im = 0;
  double scale = 0;

  Exact() = default;
  Exact(Quad real, Quad imag, double size) : re(std::move(real)), im(std::move(imag)), scale(size) {}
  template <detail::Entry T>
  Exact(T value)
      : Exact(std::real(Number<T>(value)), std::imag(Number<T>(value)), std::abs(Number<T>(value))) {}

  friend Exact operator+(const Exact& a, const Exact& b) {
    return {a.re + b.re, a.im + b.im, a.scale + b.scale};
  }
  friend Exact operator-(const Exact& a, const Exact& b) {
    return {a.re - b.re, a.im - b.im, a.scale + b.scale};
  }
  friend Exact operator*(const Exact& a, const Exact& b) {
    if (a.im == 0 && b.im == 0) return {a.re * b.re, 0, a.scale * b.scale};
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.scale * b.scale};
  }
  Exact& operator+=(const Exact& b) { return *this = *this + b; }

  Exact conj() const { return {re, -im, scale}; }
  Exact root() const { return {sqrt(re), 0, double(sqrt(re))}; }
  double magnitude() const { return std::hypot(double(re), double(im)); }
};

inline constexpr double double_roundoff = 0x1p-53;

/// The unit roundoff of the type that T is computed in, and that of its last rounding to 16 bits, if any.
template <class T>
inline constexpr double roundoff = std::is_same_v<T, Number<T>> ? double_roundoff : 0x1p-24;
template <class T>
inline constexpr double storage_roundoff =
    std::is_same_v<T, Half> ? 0x1p-11 : (std::is_same_v<T, BFloat16> ? 0x1p-8 : 0);

/// The error of a value of type T after so many roundings. A complex product errs by up to 2 sqrt 2
/// roundings.
template <class T>
double error_bound(const Exact& exact, double roundings) {
  const double computed = (roundings + (detail::ComplexEntry<T> ? 2 : 0)) * roundoff<T> * exact.scale;
  const double underflow = std::is_same_v<T, Half> ? 0x1p-25 : 0;
  return computed + storage_roundoff<T> * (exact.magnitude() + computed) + underflow;
}

inline testing::AssertionResult is_within(const Exact& got, const Exact& exact, double bound) {
  const double error = (got - exact).magnitude();
  if (error <= bound) return testing::AssertionSuccess();
  return testing::AssertionFailure() << Z(double(got.re), double(got.im)) << " is " << error << " from "
                                     << Z(double(exact.re), double(exact.im)) << "; the bound is " << bound;
}

/// Whether each entry is what exact(i) gives, up to so many roundings.
template <class T, class Formula>
testing::AssertionResult matches(const std::vector<T>& got, double roundings, const Formula& exact) {
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Exact expected = exact(i);
    auto verdict = is_within(got[i], expected, error_bound<T>(expected, roundings));
    if (!verdict) return verdict << " (entry " << i << " of " << got.size() << ")";
  }
  return testing::AssertionSuccess();
}

template <class Term>
Exact sum_over(Index count, const Term& term) {
  Exact sum;
  for (Index i = 0; i < count; ++i) sum += term(i);
  return sum;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// The number, or its real part for a real T.
template <class T>
T entry(Z number) {
  if constexpr (detail::ComplexEntry<T>) return T(number);
  else return T(number.real());
}

template <class T>
std::vector<T> random_entries(Index size, unsigned seed) {
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution<double> uniform(-2, 2);
  std::vector<T> entries(size);
  for (T& value : entries) value = entry<T>({uniform(generator), uniform(generator)});
  return entries;
}

template <class T>
bool is_nan(T value) {
  return std::isnan(std::real(Number<T>(value)));
}

}  // namespace lafem::test
