#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// y += a x
struct Axpy {
  static constexpr About about{"axpy", 2, 8};
  template <class X, class Y>
  using Signature = Computes<Compute<Y>, Given, In<X>, InOut<Y>>;
  using Formats = AlikeOrWider;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T& y) const {
    y += a * x;
  }
};

bool try_cublas(Axpy, const Queue& queue, const Factor& a, const VectorView& x, const VectorView& y);

inline void axpy(const Queue& queue, const VectorView& y, const VectorView& x, const Factor& a) {
  run<Axpy>(queue, a, x, y);
}

}  // namespace lafem::detail::arch
