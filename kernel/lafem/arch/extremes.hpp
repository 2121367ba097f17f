#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// The greatest or least real entry, and the first index that has it.
template <int sign>
struct FindExtreme {
  static constexpr About about{sign > 0 ? "max" : "min", 1, 1};
  template <class S>
  using Signature = Computes<Compute<S>, Position, In<S>, Reduce<Extreme<sign>>>;
  using Formats = Each<double, float, Half, BFloat16, Fixed16>;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(Index i, T x, Extreme<sign>& extreme) const {
    extreme.add(x, i);
  }
};

/// Sums |x|.
struct Norm1 {
  static constexpr About about{"norm1", 1, 5};
  template <class S>
  using Signature = Computes<Compute<S>, In<S>, Reduce<Sum<double>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, Sum<double>& sum) const {
    sum.add(magnitude(x));
  }
};

}  // namespace lafem::detail::arch
