#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// The greatest or least real entry, and the first index that has it.
template <int sign>
struct FindExtreme {
  static constexpr About about{sign > 0 ? "max" : "min", 1, 1};
  template <class S>
  using Signature = Computes<Compute<S>, Position, In<S>, Reduce<Extreme<sign>, Leader<sign, Compute<S>>>>;
  using Formats = Each<double, float, Half, BFloat16, Fixed16>;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(Index i, T x, Leader<sign, T>& leader) const {
    leader.add(x, i);
  }
};

/// The largest |x_i| and the first i that has it.
struct MaxAbs {
  template <class T>
  using Largest = Leader<1, Select<is_complex<T>, double, T>>;

  static constexpr About about{"max_abs", 1, 4};
  template <class S>
  using Signature = Computes<Compute<S>, Position, In<S>,
                             Reduce<Peak<is_same<Compute<S>, Complex<float>>>, Largest<Compute<S>>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(Index i, T x, Largest<T>& leader) const {
    if constexpr (is_same<T, float>) leader.add(__builtin_fabsf(x), i);
    else if constexpr (is_same<T, Complex<float>>) leader.add(abs2(cast<Cell>(x)), i);
    else leader.add(magnitude(x), i);
  }
};

/// The result's real part is the magnitude, and its imaginary part the index.
inline void max_abs(const Queue& queue, Cell* result, const VectorView& x) {
  run<MaxAbs>(queue, Index{0}, x, result);
}

}  // namespace lafem::detail::arch
