// What rounding does to the residual b - A x, in double precision.
#pragma once

#include <lafem/arch/sparse/survey.hpp>

namespace lafem::detail::arch {

/// A rank's rows, with a vector's own entries and its ghosts'.
template <class W>
struct Terms {
  SplitView a;
  const W* x;
  const W* ghosts;

  /// It is up to 1.41 times the magnitude, and needs no root.
  static LAFEM_HOST_DEVICE double norm1(W value) { return magnitude(real(value)) + magnitude(imag(value)); }

  /// Calls visit(|a_ij|, |x_j|) for each entry of a row.
  template <class Visit>
  LAFEM_HOST_DEVICE void each_in(Index row, const Visit& visit) const {
    a.each_in<W>(row, [&](Index column, W value) { visit(norm1(value), norm1(a.entry(column, x, ghosts))); });
  }
};

/// The size that rounding errors in a row of b - A x are proportional to (Oettli and Prager, 1964) is |b_i| +
/// the sum of |a_ij| (|x_j| + least). It writes those and their inverses, or bounds |r_i| over them.
template <class W>
struct SizeOfResidual {
  static constexpr const char* name = "residual_sizes";
  using Types = WideTypes;
  Terms<W> terms;
  const W* b;
  double least;
  W* sizes = nullptr;  ///< null if the backward error is wanted
  W* inverses = nullptr;
  const W* r = nullptr;
  UpperBound* backward_error = nullptr;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return terms.a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double size = Terms<W>::norm1(b[row]);
    terms.each_in(row, [&](double entry, double unknown) { size += entry * (unknown + least); });
    size = size > 0x1p-1022 && is_finite(size) ? size : 1;
    if (sizes == nullptr) {
      if (!(r[row] == W{})) backward_error->note(magnitude(r[row]) / size);
      return;
    }
    sizes[row] = cast<W>(size);
    inverses[row] = cast<W>(1 / size);
  }
};

/// The largest |a_ij x_j| of each row, with the sign or phase of x_i.
template <class W>
struct LargestTerm {
  static constexpr const char* name = "residual_sizes";
  using Types = WideTypes;
  Terms<W> terms;
  W* largest;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return terms.a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double most = 0;
    terms.each_in(row, [&](double entry, double unknown) { most = larger(most, entry * unknown); });
    const W own = terms.x[row];
    largest[row] = magnitude(own) > 0x1p-1022 ? most * ((1 / magnitude(own)) * own) : cast<W>(most);
  }
};

}  // namespace lafem::detail::arch
