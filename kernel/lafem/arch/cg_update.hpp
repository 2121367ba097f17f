#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

using WideFormats = Each<double, Complex<double>>;

/// The vectors' type, and that of the inverse diagonal.
using JacobiFormats = List<List<double, double>, List<double, float>, List<Complex<double>, Complex<double>>,
                           List<Complex<double>, Complex<float>>>;

/// r += a q; sums <r, d r> and |r|^2.
struct JacobiResidual {
  static constexpr About about{"cg_residual", 7, 26};
  template <class S, class D>
  using Signature = Computes<S, Given, In<S>, In<D>, InOut<S>, Reduce<Sum<double>>, Reduce<SumOfSquares>>;
  using Formats = JacobiFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T q, T d, T& r, Sum<double>& rho, SumOfSquares& squares) const {
    r += a * q;
    rho.add(real(conj(r) * (d * r)));
    squares.add(r);
  }
};

/// x += a p; p = z + b p. A step that is not finite is not taken, so a breakdown leaves x usable.
struct NextDirection {
  static constexpr About about{"cg_direction", 4, 16};
  template <class S>
  using Signature = Computes<S, Given, Given, In<S>, InOut<S>, InOut<S>>;
  using Formats = WideFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T b, T z, T& p, T& x) const {
    x += (is_finite(a) ? a : T{}) * p;
    p = z + b * p;
  }
};

/// The same with z = d r, which is never stored.
struct JacobiDirection {
  static constexpr About about{"cg_direction", 5, 22};
  template <class S, class D>
  using Signature = Computes<S, Given, Given, In<D>, In<S>, InOut<S>, InOut<S>>;
  using Formats = JacobiFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T b, T d, T r, T& p, T& x) const {
    NextDirection{}(a, b, d * r, p, x);
  }
};

}  // namespace lafem::detail::arch
