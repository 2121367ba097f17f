// The steps of the conjugate orthogonal conjugate gradient method (van der Vorst and Melissen, 1990).
#pragma once

#include <lafem/arch/krylov/progress.hpp>

namespace lafem::detail::arch {

/// Sums x y, with no conjugate.
struct BilinearDot {
  static constexpr About about{"bilinear_dot", 2, 8};
  template <class S>
  using Signature = Computes<Wide<S>, In<S>, In<S>, Reduce<Sum<Wide<S>>>>;
  using Formats = KrylovFormats;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T y, Sum<T>& sum) const {
    sum.add(x * y);
  }
};

struct CocgScalars {
  Cell last_rho{1, 0};
  Cell rho{};  ///< r^T M r
  Cell pq{};   ///< p^T A p
  Cell squares{};
};

/// x^T x can vanish for a complex x that does not, and the method then starts anew.
struct CocgAdvance {
  static constexpr const char* name = "cocg_advance";
  Progress* progress;
  CocgScalars* scalars;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    CocgScalars& s = *scalars;
    s.last_rho = s.rho;
    const bool can_go_on = is_finite(s.rho / s.pq) && !(s.rho == Cell{});
    progress->close(s.squares.re, s.squares.re, can_go_on ? Stop::running : Stop::restart);
  }
};

}  // namespace lafem::detail::arch
