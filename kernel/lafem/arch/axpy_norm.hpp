#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// y += a x; |y|, or its square, before y is rounded to a 16-bit format.
template <bool root>
struct AxpyMeasure {
  static constexpr About about{root ? "axpy_norm2" : "axpy_norm2sqr", 4, 12};
  template <class S>
  using Signature = Computes<Compute<S>, Given, In<S>, InOut<S>, Reduce<Select<root, Norm<S>, SumOfSquares>>>;
  using Formats = EveryFormat;

  template <class T, class Squares>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T& y, Squares& squares) const {
    y += a * x;
    squares.add(y);
  }
};
using AxpyNorm2 = AxpyMeasure<true>;
using AxpyNorm2Sqr = AxpyMeasure<false>;

inline void axpy_norm2(const Queue& queue, Cell* result, const VectorView& y, const VectorView& x,
                       const Factor& a) {
  run<AxpyNorm2>(queue, a, x, y, result);
}

inline void axpy_norm2sqr(const Queue& queue, Cell* result, const VectorView& y, const VectorView& x,
                          const Factor& a) {
  run<AxpyNorm2Sqr>(queue, a, x, y, result);
}

}  // namespace lafem::detail::arch
