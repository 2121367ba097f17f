// The scalars of BiCGStab (van der Vorst, 1992).
#pragma once

#include <lafem/arch/krylov/progress.hpp>

namespace lafem::detail::arch {

struct BicgstabScalars {
  Cell rho{};  ///< <shadow, r>
  Cell next_rho{};
  Cell shadow_v{};
  Cell ts{};
  Cell tt{};
  Cell squares{};

  Cell beta{};
  Cell beta_omega{};
};

struct BicgstabAdvance {
  static constexpr const char* name = "bicgstab_advance";
  Progress* progress;
  BicgstabScalars* scalars;
  bool halfway;

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    BicgstabScalars& s = *scalars;
    const double squares = s.squares.re;
    const Cell alpha = s.rho / s.shadow_v;
    if (halfway) {
      if (progress->has_reached(squares) || !is_finite(alpha))
        progress->close(squares, squares, Stop::restart);
      return;
    }
    s.beta_omega = s.next_rho / s.rho * alpha;
    s.beta = s.beta_omega / (s.ts / s.tt);
    s.rho = s.next_rho;
    progress->close(squares, squares,
                    is_finite(s.beta) && !(s.rho == Cell{}) ? Stop::running : Stop::restart);
  }
};

}  // namespace lafem::detail::arch
