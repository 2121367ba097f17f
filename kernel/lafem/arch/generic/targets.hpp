// The instruction sets that the CPU loop is compiled for. Each inlines a whole loop under its own target
// attribute, so one file serves all three and no shared symbol holds instructions that a processor may lack.
// Only the conversion of Half needs intrinsics; the compiler vectorises the rest.
#pragma once

#include <lafem/runtime/instruction_set.hpp>
#include <lafem/scalar/half.hpp>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lafem::detail::generic {

/// The entries that a loop takes in one step.
inline constexpr int block = 32;

struct Baseline {
  template <auto body, class... Parameter>
  [[gnu::flatten]] static void call(Parameter... parameter) {
    body(parameter...);
  }

  static void widen(float* to, const Half* from, int count = block) {
    for (int i = 0; i < count; ++i) to[i] = from[i];
  }

  static void narrow(Half* to, const float* from, int count = block) {
    for (int i = 0; i < count; ++i) to[i] = from[i];
  }
};

#ifdef __x86_64__

#define LAFEM_AVX2 gnu::target("avx2,fma,f16c")
#define LAFEM_AVX512 gnu::target("avx2,fma,f16c,avx512f,avx512vl,avx512bw,avx512dq")

struct Avx2 {
  template <auto body, class... Parameter>
  [[LAFEM_AVX2, gnu::flatten]] static void call(Parameter... parameter) {
    body(parameter...);
  }

  [[LAFEM_AVX2]] static void widen(float* to, const Half* from) {
    for (int i = 0; i < block; i += 8) {
      _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
    }
  }

  [[LAFEM_AVX2]] static void narrow(Half* to, const float* from) {
    for (int i = 0; i < block; i += 8) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
    }
  }
};

struct Avx512 {
  static constexpr __mmask16 all = 0xffff;  // the unmasked intrinsics draw false warnings from g++ 12

  template <auto body, class... Parameter>
  [[LAFEM_AVX512, gnu::flatten]] static void call(Parameter... parameter) {
    body(parameter...);
  }

  [[LAFEM_AVX512]] static void widen(float* to, const Half* from) {
    for (int i = 0; i < block; i += 16) {
      const __m256i halves = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i));
      _mm512_storeu_ps(to + i, _mm512_maskz_cvtph_ps(all, halves));
    }
  }

  [[LAFEM_AVX512]] static void narrow(Half* to, const float* from) {
    for (int i = 0; i < block; i += 16) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + i),
                          _mm512_maskz_cvtps_ph(all, _mm512_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
    }
  }
};

#undef LAFEM_AVX2
#undef LAFEM_AVX512

#else

using Avx2 = Baseline;
using Avx512 = Baseline;

#endif

/// `body`, compiled for the instruction set in use.
template <auto body>
decltype(body) for_this_processor() {
  constexpr decltype(body) versions[] = {Baseline::call<body>, Avx2::call<body>, Avx512::call<body>};
  return versions[static_cast<int>(instruction_set())];
}

}  // namespace lafem::detail::generic
