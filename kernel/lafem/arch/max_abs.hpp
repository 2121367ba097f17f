#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// The largest |x_i| and the first i that has it.
struct MaxAbs {
  static constexpr About about{"max_abs", 1, 4};
  template <class S>
  using Signature = Computes<Compute<S>, Position, In<S>, Reduce<Peak>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(Index i, T x, Peak& peak) const {
    peak.add(magnitude(x), i);
  }
};

/// The result's real part is the magnitude, and its imaginary part the index.
inline void max_abs(const Queue& queue, Cell* result, const VectorView& x) {
  run<MaxAbs>(queue, Index{0}, x, result);
}

}  // namespace lafem::detail::arch
