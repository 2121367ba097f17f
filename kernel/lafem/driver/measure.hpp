// Reductions that wait, for the driver's decisions.
#pragma once

#include <lafem/arch/dot.hpp>
#include <lafem/arch/max_abs.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/sum.hpp>

namespace lafem::detail {

inline double norm_of(Device& device, const VectorView& x) {
  return device.wait_for([&](Cell* result) { arch::norm2(Queue::own_kernels(device), result, x); }).re;
}

inline Cell dot_of(Device& device, const VectorView& x, const VectorView& y) {
  return device.wait_for([&](Cell* result) { arch::dot(Queue::own_kernels(device), result, x, y); });
}

inline Cell sum_of(Device& device, const VectorView& x) {
  return device.wait_for([&](Cell* result) { arch::sum(device, result, x); });
}

/// The largest magnitude, and its index as the imaginary part.
inline Cell peak_of(Device& device, const VectorView& x) {
  return device.wait_for([&](Cell* result) { arch::max_abs(device, result, x); });
}

/// The index of a NaN or Inf, or -1.
inline Index find_not_finite(Device& device, const VectorView& x) {
  const Cell peak = peak_of(device, x);
  return is_finite(peak.re) ? -1 : static_cast<Index>(peak.im);
}

}  // namespace lafem::detail
