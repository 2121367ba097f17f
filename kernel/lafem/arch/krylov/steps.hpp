// The vector operations that several Krylov methods, and the loop around them, share.
#pragma once

#include <lafem/arch/engine/run.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// The vectors of a Krylov method, real and complex.
using KrylovFormats = Each<float, double, Complex<float>, Complex<double>>;

/// x += a p; r -= a q; sums |r|^2. A step that is not finite is not taken, so a breakdown leaves x usable.
struct TakeStep {
  static constexpr About about{"krylov_step", 6, 20};
  template <class S>
  using Signature = Computes<S, Given, In<S>, In<S>, InOut<S>, InOut<S>, Reduce<SumOfSquares>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T p, T q, T& x, T& r, SumOfSquares& squares) const {
    a = zero_if(!is_finite(a), a);
    x += a * p;
    r -= a * q;
    squares.add(r);
  }
};

/// The formats of a method's vectors, and of the solution.
using InnerAndOuter = List<List<float, double>, List<double, double>, List<Complex<float>, Complex<double>>,
                           List<Complex<double>, Complex<double>>>;

/// trial = x + a e; |trial|.
struct TryCorrection {
  static constexpr About about{"correct", 4, 12};
  template <class S, class W>
  using Signature = Computes<W, Given, In<S>, In<W>, Out<W>, Reduce<DoublesNorm>>;
  using Formats = InnerAndOuter;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T e, T x, T& trial, DoublesNorm& norm) const {
    trial = x + a * e;
    norm.add(trial);
  }
};

/// r = a times the true residual; sums the squares of the change.
struct ReplaceResidual {
  static constexpr About about{"replace_residual", 4, 12};
  template <class S, class W>
  using Signature = Computes<W, Given, In<W>, InOut<S>, Reduce<SumOfSquares>>;
  using Formats = InnerAndOuter;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T true_residual, T& r, SumOfSquares& change) const {
    change.add(a * true_residual - r);
    r = a * true_residual;
  }
};

/// z = a d r, entry by entry.
struct Weigh {
  static constexpr About about{"jacobi", 2, 12};
  template <class S>
  using Signature = Computes<S, Given, In<S>, In<S>, Out<S>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T d, T r, T& z) const {
    z = a * (d * r);
  }
};

/// The norm of d r, entry by entry.
struct WeightedNorm {
  static constexpr About about{"weighted_norm", 3, 10};
  template <class S>
  using Signature = Computes<S, In<S>, In<S>, Reduce<DoublesNorm>>;
  using Formats = Each<double, Complex<double>>;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T d, T r, DoublesNorm& norm) const {
    norm.add(d * r);
  }
};

/// Random, and as large in each row as the root of the diagonal, whose inverse is d: every eigenvector of
/// D^-1 A then has an equal chance.
struct RandomResidual {
  static constexpr About about{"random_residual", 2, 2};
  template <class S>
  using Signature = Computes<S, Position, In<S>, Out<S>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(Index i, T d, T& r) const {
    r = cast<T>(real(d) > 0 ? random_uniform(i) / __builtin_sqrt(real(d)) : 0);
  }
};

}  // namespace lafem::detail::arch
