#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// Sums conj(x) y.
struct Dot {
  static constexpr About about{"dot", 2, 8};
  template <class X, class Y>
  using Signature = Computes<Term<X, Y>, In<Y>, In<X>, Reduce<Sum<Wide<Y>>>>;
  using Formats = Join<AlikeOrWider, NarrowerPairs>;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T y, Sum<Wide<T>>& sum) const {
    sum.add(conj(x) * y);
  }
};

bool try_cublas(Dot, const Queue& queue, const VectorView& x, const VectorView& y, Cell* result);

inline void dot(const Queue& queue, Cell* result, const VectorView& x, const VectorView& y) {
  run<Dot>(queue, x, y, result);
}

}  // namespace lafem::detail::arch
