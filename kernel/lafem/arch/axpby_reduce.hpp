#pragma once

#include <lafem/arch/axpby.hpp>
#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// y = a x + b y; sums |y|^2.
struct AxpbyNorm2Sqr {
  static constexpr About about{"axpby_norm2sqr", 5, 18};
  template <class S>
  using Signature = Computes<Compute<S>, Given, In<S>, Given, InOut<S>, Reduce<SumOfSquares>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T b, T& y, SumOfSquares& squares) const {
    Axpby{}(a, x, b, y);
    squares.add(y);
  }
};

/// y = a x + b y; sums conj(z) y.
struct AxpbyDot {
  static constexpr About about{"axpby_dot", 5, 22};
  template <class S>
  using Signature = Computes<Compute<S>, Given, In<S>, Given, InOut<S>, In<S>, Reduce<Sum<Wide<S>>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T b, T& y, T z, Sum<Wide<T>>& dot) const {
    Axpby{}(a, x, b, y);
    dot.add(conj(widen(z)) * widen(y));
  }
};

}  // namespace lafem::detail::arch
