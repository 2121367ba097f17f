// Atomic operations on integers, for tasks. Those that combine values give the same outcome in any order. On
// a GPU a look into the nearest cache spares most minima and maxima: what it shows may be old, but never too
// good.
#pragma once

#include <lafem/util/portable.hpp>

#include <atomic>

namespace lafem::detail {

LAFEM_HOST_DEVICE void atomic_min(Index& target, Index value) {
#ifdef __CUDA_ARCH__
  if (value < __ldca(&target)) atomicMin(reinterpret_cast<long long*>(&target), value);
#else
  const std::atomic_ref<Index> shared(target);
  for (Index seen = shared.load(); value < seen && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

LAFEM_HOST_DEVICE void atomic_max(int& target, int value) {
#ifdef __CUDA_ARCH__
  if (value > __ldca(&target)) atomicMax(&target, value);
#else
  const std::atomic_ref<int> shared(target);
  for (int seen = shared.load(); value > seen && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

LAFEM_HOST_DEVICE void atomic_add(int& target, int value) {
#ifdef __CUDA_ARCH__
  atomicAdd(&target, value);
#else
  std::atomic_ref<int>(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Reads and writes of a word that other threads may write meanwhile.
LAFEM_HOST_DEVICE int atomic_read(int& source) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile int*>(&source);
#else
  return std::atomic_ref<int>(source).load(std::memory_order_relaxed);
#endif
}

LAFEM_HOST_DEVICE void atomic_write(int& target, int value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile int*>(&target) = value;
#else
  std::atomic_ref<int>(target).store(value, std::memory_order_relaxed);
#endif
}

/// Writes the value if the target holds what is expected, and returns whether it did.
LAFEM_HOST_DEVICE bool atomic_replace(int& target, int expected, int value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&target, expected, value) == expected;
#else
  return std::atomic_ref<int>(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
#endif
}

LAFEM_HOST_DEVICE void atomic_clear_bits(unsigned& target, unsigned bits) {
#ifdef __CUDA_ARCH__
  atomicAnd(&target, ~bits);
#else
  std::atomic_ref<unsigned>(target).fetch_and(~bits, std::memory_order_relaxed);
#endif
}

LAFEM_HOST_DEVICE int count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else  // the builtin would be a library call on old processors; for newer ones the compiler recognises this
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
#endif
}

/// The place of the lowest bit that is set. There must be one.
LAFEM_HOST_DEVICE int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

}  // namespace lafem::detail
