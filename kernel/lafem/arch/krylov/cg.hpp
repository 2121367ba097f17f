// The steps of the conjugate gradient method, plain and pipelined.
#pragma once

#include <lafem/arch/krylov/progress.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// rho is <r, z>, where z is the preconditioned residual.
struct CgScalars {
  Cell last_rho{1, 0};
  Cell rho{};
  Cell next_rho{};  ///< where the step can sum it
  Cell slope{};     ///< <p, r> of a new residual, which CG would have had at zero
  double beta = 0;  ///< the latest
  Cell pq{};        ///< <p, A p>
  Cell squares{};
  bool is_replaced = false;  ///< whether the residual has been replaced since the last iteration

  /// A huge last rho makes the next beta vanish.
  LAFEM_HOST_DEVICE void drop_direction() { last_rho = {0x1p1000, 0}; }
};

/// TakeStep, which also sums <r, d r>.
struct TakeJacobiStep {
  static constexpr About about{"cg_step", 9, 30};
  template <class S>
  using Signature =
      Computes<S, Given, In<S>, In<S>, In<S>, InOut<S>, InOut<S>, Reduce<Sum<double>>, Reduce<SumOfSquares>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T p, T q, T d, T& x, T& r, Sum<double>& rho,
                                    SumOfSquares& squares) const {
    TakeStep{}(a, p, q, x, r, squares);
    rho.add(real(conj(widen(r)) * widen(d * r)));
  }
};

/// r -= a q; sums <r, d r>.
struct JacobiResidual {
  static constexpr About about{"cg_residual", 5, 18};
  template <class S>
  using Signature = Computes<S, Given, In<S>, In<S>, InOut<S>, Reduce<Sum<double>>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T q, T d, T& r, Sum<double>& rho) const {
    r -= a * q;
    rho.add(real(conj(widen(r)) * widen(d * r)));
  }
};

/// p = d r + b p
struct JacobiDirection {
  static constexpr About about{"cg_direction", 3, 14};
  template <class S>
  using Signature = Computes<S, Given, In<S>, In<S>, InOut<S>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T b, T d, T r, T& p) const {
    p = d * r + b * p;
  }
};

LAFEM_HOST_DEVICE Stop judge_step(double rho, double curvature) {
  return rho / curvature <= 0 || curvature == 0 ? Stop::indefinite : Stop::running;
}

struct CgAdvance {
  static constexpr const char* name = "cg_advance";
  Progress* progress;
  CgScalars* scalars;
  const Cell* next_rho;  ///< null if the next iteration finds it

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    CgScalars& s = *scalars;
    s.beta = s.rho.re / s.last_rho.re;
    s.last_rho = s.rho;
    if (next_rho != nullptr) s.rho = *next_rho;
    progress->close(s.squares.re, magnitude(s.rho.re), judge_step(s.last_rho.re, s.pq.re));
  }
};

/// Drops the direction if a new residual is far from orthogonal to it, where CG would jam (Powell, 1977).
struct CgResume {
  static constexpr const char* name = "cg_advance";
  CgScalars* scalars;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    CgScalars& s = *scalars;
    s.is_replaced = true;
    const double expected_rho = smaller(s.beta, 1.0) * magnitude(s.last_rho);
    if (!(magnitude(s.slope) < 0.2 * expected_rho)) s.drop_direction();
  }
};

/// What a narrow format loses of the residual is smooth, and multigrid magnifies that. If it has made rho
/// jump, the old direction would outweigh the new residual and jam the method, so it is dropped.
struct CgGuardDirection {
  static constexpr const char* name = "cg_advance";
  static constexpr double quick_beta = 0.5;  ///< Where rho falls faster, a fresh start costs little.
  static constexpr double jump = 1.5;        ///< A rho has jumped if it is so many times the expected one.
  CgScalars* scalars;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    CgScalars& s = *scalars;
    if (s.is_replaced && s.beta < quick_beta && s.rho.re > jump * s.beta * s.last_rho.re) s.drop_direction();
    s.is_replaced = false;
  }
};

/// With u = M r and w = A u (Ghysels and Vanroose, 2014).
struct PipelinedScalars {
  static constexpr Index summed_words = 6;  ///< of the first three cells, which travel as one message
  Cell gamma{};                             ///< <r, u>
  Cell delta{};                             ///< <u, w>
  Cell squares{};
  Cell alpha{};
  Cell beta{};
  double last_gamma = 0;
};

/// All recurrences and sums of one iteration, given m = M w and n = A m.
struct PipelinedUpdate {
  static constexpr About about{"pipelined_cg_update", 22, 76};
  template <class S>
  using Signature =
      Computes<S, Given, Given, In<S>, In<S>, InOut<S>, InOut<S>, InOut<S>, InOut<S>, InOut<S>, InOut<S>,
               InOut<S>, InOut<S>, Reduce<Sum<double>>, Reduce<Sum<double>>, Reduce<SumOfSquares>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T alpha, T beta, T m, T n, T& z, T& q, T& s, T& p, T& x, T& r, T& u, T& w,
                                    Sum<double>& gamma, Sum<double>& delta, SumOfSquares& squares) const {
    z = n + real(beta) * z;
    q = m + real(beta) * q;
    s = w + real(beta) * s;
    p = u + real(beta) * p;
    x += real(alpha) * p;
    r -= real(alpha) * s;
    u -= real(alpha) * q;
    w -= real(alpha) * z;
    gamma.add(real(conj(widen(r)) * widen(u)));
    delta.add(real(conj(widen(u)) * widen(w)));
    squares.add(r);
  }
};

/// Closes an iteration, or with `starts` opens the first.
struct PipelinedAdvance {
  static constexpr const char* name = "pipelined_cg_advance";
  Progress* progress;
  PipelinedScalars* scalars;
  bool starts;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    PipelinedScalars& s = *scalars;
    const double gamma = s.gamma.re;
    const double beta = starts ? 0 : gamma / s.last_gamma;
    const double curvature = starts ? s.delta.re : s.delta.re - beta * gamma / s.alpha.re;
    s.alpha = {gamma / curvature, 0};
    s.beta = {beta, 0};
    s.last_gamma = gamma;
    // Later the curvature is a recurrence's, which rounding can turn; a restart tells.
    const Stop trouble = judge_step(gamma, curvature);
    if (starts) progress->stop = static_cast<int>(trouble);
    else progress->close(s.squares.re, magnitude(gamma), trouble == Stop::running ? trouble : Stop::restart);
  }
};

}  // namespace lafem::detail::arch
