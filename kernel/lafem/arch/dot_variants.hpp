#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// Sums the real part of conj(x) y.
struct RealDot {
  static constexpr About about{"real_dot", 2, 4};
  template <class S>
  using Signature = Computes<Term<S>, In<S>, In<S>, Reduce<Sum<double>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T y, Sum<double>& sum) const {
    sum.add(real(conj(x) * y));
  }
};

/// Sums conj(x) y, and |x|^2 or |y|^2.
template <bool of_first>
struct DotNorm2Sqr {
  static constexpr About about{of_first ? "dot_with_own_norm2sqr" : "dot_with_other_norm2sqr", 4, 12};
  template <class S>
  using Signature = Computes<Term<S>, In<S>, In<S>, Reduce<Sum<Wide<S>>>, Reduce<SumOfSquares>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T y, Sum<Wide<T>>& dot, SumOfSquares& squares) const {
    dot.add(conj(x) * y);
    squares.add(of_first ? x : y);
  }
};

/// Sums conj(x) d y.
struct TripleDot {
  static constexpr About about{"triple_dot", 3, 14};
  template <class S>
  using Signature = Computes<Term<S>, In<S>, In<S>, In<S>, Reduce<Sum<Wide<S>>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T d, T y, Sum<Wide<T>>& sum) const {
    sum.add(conj(widen(x)) * widen(d * y));
  }
};

}  // namespace lafem::detail::arch
