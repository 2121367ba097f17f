// The instruction sets that the CPU loop is compiled for. Each inlines a whole loop under its own target
// attribute, so one file serves all three and no shared symbol holds instructions that a processor may lack.
// Only the conversion of Half and stores past the caches need intrinsics; the compiler vectorises the rest.
#pragma once

#include <lafem/runtime/instruction_set.hpp>
#include <lafem/scalar/half.hpp>
#include <lafem/util/config.hpp>

#include <cstring>
#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lafem::detail::generic {

/// The entries that a loop takes in one step.
inline constexpr int block = 32;
inline constexpr int line_bytes = 64;

struct Baseline {
  static constexpr int register_bytes = 16;

  template <auto body, class... Parameter>
  [[gnu::flatten]] static void call(Parameter... parameter) {
    body(parameter...);
  }

  static void widen(float* to, const Half* from) {
    for (int i = 0; i < block; ++i) to[i] = from[i];
  }

  static void narrow(Half* to, const float* from) {
    for (int i = 0; i < block; ++i) to[i] = from[i];
  }

  /// Copies whole cache lines, past the caches where it can. Other threads see them after finish_streaming.
  static void stream(void* to, const void* from, int bytes) { std::memcpy(to, from, bytes); }
  static void finish_streaming() {}
};

#ifdef __x86_64__

#define LAFEM_AVX2 gnu::target("avx2,fma,f16c")
#define LAFEM_AVX512 gnu::target("avx2,fma,f16c,avx512f,avx512vl,avx512bw,avx512dq")

struct Avx2 {
  static constexpr int register_bytes = 32;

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
    for (int i = 0; i < block; i += 16) {
      const __m128i low = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
      const __m128i high = _mm256_cvtps_ph(_mm256_loadu_ps(from + i + 8), _MM_FROUND_TO_NEAREST_INT);
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + i), _mm256_set_m128i(high, low));
    }
  }

  [[LAFEM_AVX2]] static void stream(void* to, const void* from, int bytes) {
    for (int i = 0; i < bytes / register_bytes; ++i)
      _mm256_stream_si256(static_cast<__m256i*>(to) + i, static_cast<const __m256i*>(from)[i]);
  }
  static void finish_streaming() { _mm_sfence(); }
};

struct Avx512 {
  static constexpr int register_bytes = 64;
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
    const __m256i low = _mm512_maskz_cvtps_ph(all, _mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT);
    const __m256i high = _mm512_maskz_cvtps_ph(all, _mm512_loadu_ps(from + 16), _MM_FROUND_TO_NEAREST_INT);
    _mm512_storeu_si512(to, _mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(low), high, 1));
  }

  [[LAFEM_AVX512]] static void stream(void* to, const void* from, int bytes) {
    for (int i = 0; i < bytes / register_bytes; ++i)
      _mm512_stream_si512(static_cast<__m512i*>(to) + i, static_cast<const __m512i*>(from)[i]);
  }
  static void finish_streaming() { _mm_sfence(); }
};

#undef LAFEM_AVX2
#undef LAFEM_AVX512

#else

using Avx2 = Baseline;
using Avx512 = Baseline;

#endif

/// What is compiled for a target: itself, or in a developer's build AVX2 for all.
template <class Target>
using CompiledFor = std::conditional_t<LAFEM_ONLY_AVX2 != 0, Avx2, Target>;

/// `body`, compiled for the instruction set in use.
template <auto body>
decltype(body) for_this_processor() {
  constexpr decltype(body) versions[] = {CompiledFor<Baseline>::call<body>, Avx2::call<body>,
                                         CompiledFor<Avx512>::call<body>};
  return versions[static_cast<int>(instruction_set())];
}

/// The same for `Body::run<Target>`, which knows its target.
template <class Body>
auto compiled_for_this_processor() {
  constexpr decltype(&Body::template run<Avx2>) versions[] = {
      CompiledFor<Baseline>::call<Body::template run<CompiledFor<Baseline>>>,
      Avx2::call<Body::template run<Avx2>>,
      CompiledFor<Avx512>::call<Body::template run<CompiledFor<Avx512>>>};
  return versions[static_cast<int>(instruction_set())];
}

}  // namespace lafem::detail::generic
