// The storage formats: their run-time tag, and the types in which each is computed and summed.
#pragma once

#include <lafem/scalar/complex.hpp>
#include <lafem/scalar/fixed16.hpp>
#include <lafem/scalar/half.hpp>

namespace lafem {

/// The entry types at run time. Grows only at the end.
enum class Format : unsigned char {
  half,            ///< Entries are of the type Half.
  bfloat16,        ///< Entries are of the type BFloat16.
  float32,         ///< Entries are of the type float.
  float64,         ///< Entries are of the type double.
  complex64,       ///< Entries are of the type std::complex<float>.
  complex128,      ///< Entries are of the type std::complex<double>.
  fixed16,         ///< Entries are of the type Fixed16.
  complex_fixed16  ///< Entries are of the type ComplexFixed16.
};

}  // namespace lafem

namespace lafem::detail {

template <class S>
consteval Format tag_of() {
  if constexpr (is_same<S, Half>) return Format::half;
  else if constexpr (is_same<S, BFloat16>) return Format::bfloat16;
  else if constexpr (is_same<S, float>) return Format::float32;
  else if constexpr (is_same<S, double>) return Format::float64;
  else if constexpr (is_same<S, Complex<float>>) return Format::complex64;
  else if constexpr (is_same<S, Complex<double>>) return Format::complex128;
  else if constexpr (is_same<S, Fixed16>) return Format::fixed16;
  else if constexpr (is_same<S, ComplexFixed16>) return Format::complex_fixed16;
  else static_assert(sizeof(S) == 0, "not a storage format");
}

/// The type that entries stored as S are computed in: float for the 16-bit formats, otherwise S.
template <class S>
using Compute =
    Select<is_same<S, ComplexFixed16>, Complex<float>, Select<(sizeof(S) < sizeof(float)), float, S>>;

/// The type that sums over S are taken in.
template <class S>
using Wide = Select<is_complex<S>, Complex<double>, double>;

/// The type that the terms of a dot product are formed in. A float holds the product of two Halves exactly,
/// which leaves one number to widen for the sum instead of two.
template <class X, class Y = X>
using Term = Select<is_same<X, Half> && is_same<Y, Half>, float, Wide<Y>>;

template <class T>
LAFEM_HOST_DEVICE Wide<T> widen(T x) {
  return cast<Wide<T>>(x);
}

struct FormatFacts {
  const char* name;
  Index bytes;
  bool complex;
};

inline constexpr FormatFacts format_facts[] = {
    {"Half", 2, false},    {"BFloat16", 2, false},      {"float", 4, false},
    {"double", 8, false},  {"complex<float>", 8, true}, {"complex<double>", 16, true},
    {"Fixed16", 2, false}, {"ComplexFixed16", 4, true},
};

inline constexpr Format last_format = Format::complex_fixed16;

constexpr const char* name_of(Format format) { return format_facts[static_cast<int>(format)].name; }
constexpr Index bytes_of(Format format) { return format_facts[static_cast<int>(format)].bytes; }
constexpr bool is_complex_format(Format format) { return format_facts[static_cast<int>(format)].complex; }
constexpr Format wide_format(Format format) {
  return is_complex_format(format) ? Format::complex128 : Format::float64;
}
constexpr Format single_format(Format format) {
  return is_complex_format(format) ? Format::complex64 : Format::float32;
}

constexpr bool is_fixed_format(Format format) {
  return format == Format::fixed16 || format == Format::complex_fixed16;
}
constexpr Format compute_format(Format format) {
  return format == wide_format(format) ? format : single_format(format);
}

/// Block fixed point is stored in whole blocks, with a scale for each.
constexpr Index scale_count(Index size, Format format) {
  return is_fixed_format(format) && size > 0 ? (size - 1) / fixed_block + 1 : 0;
}
constexpr Index stored_entries(Index size, Format format) {
  return is_fixed_format(format) && size > 0 && size < Index{1} << 62 ? round_up(size, fixed_block) : size;
}

/// Calls visit(S{}) with the storage type of a format that has arithmetic of its own: not a 16-bit one.
template <class Visit>
decltype(auto) with_arithmetic_type(Format format, const Visit& visit) {
  switch (format) {
    case Format::float64: return visit(double{});
    case Format::complex64: return visit(Complex<float>{});
    case Format::complex128: return visit(Complex<double>{});
    default: return visit(float{});
  }
}

/// The same for any format whose entries stand alone: not block fixed point.
template <class Visit>
decltype(auto) with_storage_type(Format format, const Visit& visit) {
  if (format == Format::half) return visit(Half{});
  if (format == Format::bfloat16) return visit(BFloat16{});
  return with_arithmetic_type(format, visit);
}

}  // namespace lafem::detail
