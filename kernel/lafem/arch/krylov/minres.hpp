// The steps of MINRES (Paige and Saunders, 1975). The Lanczos vectors t are not normalised; v = M t / beta.
#pragma once

#include <lafem/arch/krylov/progress.hpp>

namespace lafem::detail::arch {

struct MinresScalars {
  Cell alpha{};         ///< <v, A v>
  Cell beta_squared{};  ///< <t, M t>
  Cell squares{};

  Cell beta{1, 0};
  Cell beta_ratio{};  ///< over the one before
  Cell inverse_beta{};

  // The coefficients of MinresUpdate.
  Cell inverse_gamma{};
  Cell epsilon{};
  Cell delta{};
  Cell phi{};
  Cell sine_squared{};

  double cosine = -1;
  double sine = 0;
  double next_delta = 0;
  double next_epsilon = 0;
  double norm = 0;     ///< of the residual, in M
  double largest = 0;  ///< entry of the Lanczos matrix
  Stop trouble = Stop::running;
};

/// Given A v: the next t, and the one before it.
struct LanczosStep {
  static constexpr About about{"lanczos_step", 4, 8};
  template <class S>
  using Signature = Computes<S, Given, Given, In<S>, InOut<S>, InOut<S>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T b, T image, T& t, T& last_t) const {
    const T next = image - real(a) * t - real(b) * last_t;
    last_t = t;
    t = next;
  }
};

/// The directions w, the solution, the residual, whose 2-norm the rotations do not give, and the next v.
struct MinresUpdate {
  static constexpr About about{"minres_update", 13, 26};
  template <class S>
  using Signature = Computes<S, Given, Given, Given, Given, Given, Given, In<S>, In<S>, InOut<S>, InOut<S>,
                             InOut<S>, InOut<S>, InOut<S>, Reduce<SumOfSquares>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T inverse_gamma, T epsilon, T delta, T phi, T sine_squared,
                                    T inverse_beta, T t, T preconditioned, T& v, T& w, T& last_w, T& x, T& r,
                                    SumOfSquares& squares) const {
    const T next = real(inverse_gamma) * (v - real(epsilon) * last_w - real(delta) * w);
    last_w = w;
    w = next;
    x += real(phi) * next;
    r = real(sine_squared) * r - (real(phi) * real(inverse_gamma)) * t;
    v = real(inverse_beta) * preconditioned;
    squares.add(r);
  }
};

struct MinresAdvance {
  static constexpr const char* name = "minres_advance";
  enum Phase { start, rotate, close };
  Progress* progress;
  MinresScalars* scalars;
  Phase phase;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    MinresScalars& s = *scalars;
    if (phase == close) return progress->close(s.squares.re, s.squares.re, s.trouble);
    const double beta = __builtin_sqrt(s.beta_squared.re);
    if (s.beta_squared.re < 0 || !is_finite(beta) || (phase == start && beta == 0)) {
      progress->stop = static_cast<int>(s.beta_squared.re <= 0 ? Stop::indefinite : Stop::not_finite);
      return;
    }
    s.beta_ratio.re = phase == start ? 0 : beta / s.beta.re;
    s.beta.re = beta;
    s.inverse_beta.re = beta > 0 ? 1 / beta : 0;
    if (phase == start) s.norm = beta;
    else turn(s, beta);
  }

  static LAFEM_HOST_DEVICE void turn(MinresScalars& s, double beta) {
    const double diagonal = s.sine * s.next_delta - s.cosine * s.alpha.re;
    s.largest = larger(s.largest, larger(magnitude(s.alpha.re), beta));
    const double noise = 0x1p-46 * s.largest;
    const double gamma = zero_if(magnitude(Cell{diagonal, beta}) <= noise, magnitude(Cell{diagonal, beta}));
    s.epsilon.re = s.next_epsilon;
    s.delta.re = s.cosine * s.next_delta + s.sine * s.alpha.re;
    s.next_epsilon = s.sine * beta;
    s.next_delta = -s.cosine * beta;
    s.inverse_gamma.re = gamma > 0 ? 1 / gamma : 0;
    s.cosine = diagonal * s.inverse_gamma.re;
    s.sine = gamma > 0 ? beta / gamma : 1;
    s.phi.re = s.cosine * s.norm;
    s.norm *= s.sine;
    s.sine_squared.re = s.sine * s.sine;
    if (beta <= noise) s.trouble = Stop::restart;
  }
};

}  // namespace lafem::detail::arch
