// The storage formats: their run-time tag, and the types in which each is computed and summed.
#pragma once

#include <lafem/scalar/complex.hpp>
#include <lafem/scalar/half.hpp>

namespace lafem::detail {

enum class Format : unsigned char { half, bfloat16, float32, float64, complex64, complex128 };

template <class S>
consteval Format tag_of() {
  if constexpr (is_same<S, Half>) return Format::half;
  else if constexpr (is_same<S, BFloat16>) return Format::bfloat16;
  else if constexpr (is_same<S, float>) return Format::float32;
  else if constexpr (is_same<S, double>) return Format::float64;
  else if constexpr (is_same<S, Complex<float>>) return Format::complex64;
  else if constexpr (is_same<S, Complex<double>>) return Format::complex128;
  else static_assert(sizeof(S) == 0, "not a storage format");
}

/// The type that entries stored as S are computed in: float for the 16-bit formats, otherwise S.
template <class S>
using Compute = Select<(sizeof(S) < sizeof(float)), float, S>;

/// The type that sums over S are taken in.
template <class S>
using Wide = Select<is_complex<S>, Complex<double>, double>;

struct FormatFacts {
  const char* name;
  Index bytes;
  bool complex;
};

inline constexpr FormatFacts format_facts[] = {
    {"Half", 2, false},   {"BFloat16", 2, false},      {"float", 4, false},
    {"double", 8, false}, {"complex<float>", 8, true}, {"complex<double>", 16, true},
};

constexpr const char* name_of(Format format) { return format_facts[static_cast<int>(format)].name; }
constexpr Index bytes_of(Format format) { return format_facts[static_cast<int>(format)].bytes; }
constexpr bool is_complex_format(Format format) { return format_facts[static_cast<int>(format)].complex; }
constexpr Format wide_format(Format format) {
  return is_complex_format(format) ? Format::complex128 : Format::float64;
}
constexpr Format single_format(Format format) {
  return is_complex_format(format) ? Format::complex64 : Format::float32;
}

constexpr Format compute_format(Format format) { return bytes_of(format) == 2 ? Format::float32 : format; }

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

/// The same for any format.
template <class Visit>
decltype(auto) with_storage_type(Format format, const Visit& visit) {
  if (format == Format::half) return visit(Half{});
  if (format == Format::bfloat16) return visit(BFloat16{});
  return with_arithmetic_type(format, visit);
}

}  // namespace lafem::detail
