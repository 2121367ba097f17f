// Reductions that wait, for decisions on the host.
#pragma once

#include <lafem/arch/dot.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/sum.hpp>

namespace lafem::detail {

inline double norm_of(const Context& context, const VectorView& x) {
  Device& device = *device_of(context);
  return device.wait_for([&](Cell* result) { arch::norm2(Queue::own_kernels(context), result, x); }).re;
}

/// The norm of x with each entry times its weight, all in double precision.
inline double weighted_norm_of(const Context& context, const VectorView& weights, const VectorView& x) {
  const auto measure = [&](Cell* result) { run<arch::WeightedNorm>(context, weights, x, result); };
  return device_of(context)->wait_for(measure).re;
}

inline Cell dot_of(const Context& context, const VectorView& x, const VectorView& y) {
  Device& device = *device_of(context);
  return device.wait_for([&](Cell* result) { arch::dot(Queue::own_kernels(context), result, x, y); });
}

inline Cell sum_of(const Context& context, const VectorView& x) {
  return device_of(context)->wait_for([&](Cell* result) { arch::sum(context, result, x); });
}

/// The largest magnitude as the real part, and its index as the imaginary one.
inline Cell peak_of(const Context& context, const VectorView& x) {
  return device_of(context)->wait_for([&](Cell* result) { arch::max_abs(context, result, x); });
}

/// The index of a NaN or Inf, or -1.
inline Index find_not_finite(const Context& context, const VectorView& x) {
  const Cell peak = peak_of(context, x);
  return is_finite(peak.re) ? -1 : static_cast<Index>(peak.im);
}

}  // namespace lafem::detail
