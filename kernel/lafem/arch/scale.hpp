#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// r = a x
struct Scale {
  static constexpr About about{"scale", 1, 6};
  template <class X, class Y>
  using Signature = Computes<Common<X, Y>, Given, In<X>, Out<Y>>;
  using Formats = Join<AlikeOrWider, NarrowerPairs>;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T& r) const {
    r = a * x;
  }
};

bool try_cublas(Scale, const Queue& queue, const Factor& a, const VectorView& x, const VectorView& r);

inline void scale(const Queue& queue, const VectorView& r, const VectorView& x, const Factor& a) {
  run<Scale>(queue, a, x, r);
}

}  // namespace lafem::detail::arch
