#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// z = x y, entry by entry.
struct ComponentProduct {
  static constexpr About about{"component_product", 1, 6};
  template <class S>
  using Signature = Computes<Compute<S>, In<S>, In<S>, Out<S>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T y, T& z) const {
    z = x * y;
  }
};

/// y = a / x, entry by entry.
struct ComponentInverse {
  static constexpr About about{"component_inverse", 1, 11};
  template <class S>
  using Signature = Computes<Compute<S>, Given, In<S>, Out<S>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T& y) const {
    y = a / x;
  }
};

}  // namespace lafem::detail::arch
