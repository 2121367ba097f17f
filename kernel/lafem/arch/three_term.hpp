#pragma once

#include <lafem/arch/axpby.hpp>
#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// z = a x + b y + c z. With c = 0, z is overwritten whatever it held.
struct Axpbypcz {
  static constexpr About about{"axpbypcz", 5, 22};
  template <class S>
  using Signature = Computes<Compute<S>, Given, In<S>, Given, In<S>, Given, InOut<S>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T x, T b, T y, T c, T& z) const {
    Axpby{}(a, x, c, z);
    z += b * y;
  }
};

/// y += a x; then x = b z + c x. y may be wider than the other two.
struct AxpyThenAxpby {
  static constexpr About about{"axpy_then_axpby", 5, 22};
  template <class X, class Y>
  using Signature = Computes<Compute<Y>, InOut<Y>, Given, InOut<X>, Given, In<X>, Given>;
  using Formats = AlikeOrWider;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T& y, T a, T& x, T b, T z, T c) const {
    y += a * x;
    Axpby{}(b, z, c, x);
  }
};

/// z += a x + b y; then y -= b w.
struct TwoAxpysThenAxpy {
  static constexpr About about{"two_axpys_then_axpy", 6, 24};
  template <class S>
  using Signature = Computes<Compute<S>, InOut<S>, Given, In<S>, Given, InOut<S>, In<S>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T& z, T a, T x, T b, T& y, T w) const {
    z += a * x + b * y;
    y -= b * w;
  }
};

/// The same; sums conj(u) y and |y|^2.
struct TwoAxpysThenAxpyDot {
  static constexpr About about{"two_axpys_then_axpy_dot", 10, 36};
  template <class S>
  using Signature = Computes<Compute<S>, InOut<S>, Given, In<S>, Given, InOut<S>, In<S>, In<S>,
                             Reduce<Sum<Wide<S>>>, Reduce<SumOfSquares>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T& z, T a, T x, T b, T& y, T w, T u, Sum<Wide<T>>& dot,
                                    SumOfSquares& squares) const {
    TwoAxpysThenAxpy{}(z, a, x, b, y, w);
    dot.add(conj(widen(u)) * widen(y));
    squares.add(y);
  }
};

}  // namespace lafem::detail::arch
