// Counter-based random numbers: a value depends on its counter alone, so every backend, thread count
// and partition draws the same ones.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail {

using Bits64 = unsigned long;

/// The counter-th output of the SplitMix64 generator (Steele, Lea and Flood, 2014).
LAFEM_HOST_DEVICE constexpr Bits64 random_bits(Bits64 counter) {
  Bits64 z = (counter + 1) * 0x9e3779b97f4a7c15UL;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
  return z ^ (z >> 31);
}

/// Uniform in the open interval (-1, 1). Every step is exact.
LAFEM_HOST_DEVICE constexpr double random_uniform(Bits64 counter) {
  const auto two_to_four = bit_cast<double>(0x4000000000000000UL | (random_bits(counter) >> 12));
  return (two_to_four - 3.0) + 0x1p-52;
}

}  // namespace lafem::detail
