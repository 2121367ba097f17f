#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// y = a x + b y
struct Axpby {
  static constexpr About about{"axpby", 3, 14};
  template <class X, class Y>
  using Signature = Computes<Compute<Y>, Given, In<X>, Given, InOut<Y>>;
  using Formats = AlikeOrWider;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T b, T& y) const {
    y = a * x + b * zero_if(b == T{}, y);
  }
};

/// With b = 0, y is overwritten whatever it held.
inline void axpby(const Queue& queue, const VectorView& y, const VectorView& x, const Factor& a,
                  const Factor& b) {
  run<Axpby>(queue, a, x, b, y);
}

}  // namespace lafem::detail::arch
