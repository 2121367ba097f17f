// The vocabulary of code that runs on both host and device. Headers that device loops include use
// nothing from outside the library, so that they also compile where there is no standard library.
#pragma once

#ifdef __CUDACC__
#define LAFEM_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define LAFEM_HOST_DEVICE inline
#endif

namespace lafem {

/// Sizes and positions: the same type as std::int64_t.
using Index = long;
static_assert(sizeof(Index) == 8, "lafem needs a platform with a 64-bit long");

namespace detail {

template <class... Item>
struct List {};

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool condition, class IfTrue, class IfFalse>
struct Selector {
  using Type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Selector<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};
template <bool condition, class IfTrue, class IfFalse>
using Select = typename Selector<condition, IfTrue, IfFalse>::Type;

template <class To, class From>
LAFEM_HOST_DEVICE constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
LAFEM_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
LAFEM_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

LAFEM_HOST_DEVICE constexpr Index divide_up(Index count, Index by) { return (count + by - 1) / by; }
LAFEM_HOST_DEVICE constexpr Index round_up(Index count, Index to) { return divide_up(count, to) * to; }

}  // namespace detail
}  // namespace lafem
