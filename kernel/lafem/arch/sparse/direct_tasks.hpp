// Scaling a matrix in double precision by powers of two, as a sparse factorisation needs it.
#pragma once

#include <lafem/arch/sparse/survey.hpp>
#include <lafem/runtime/factor.hpp>

namespace lafem::detail::arch {

/// The power of two at or below a positive number; 1 for zero, Inf and NaN.
LAFEM_HOST_DEVICE double power_of_two_below(double size) {
  constexpr Index exponent_bits = Index{0x7ff} << 52;
  if (!(size > 0) || !is_finite(size)) return 1;
  return bit_cast<double>(bit_cast<Index>(larger(size, 0x1p-1022)) & exponent_bits);
}

/// Turns norms into units: powers of two, by which vectors are scaled exactly.
struct RoundToUnit {
  static constexpr const char* name = "round_to_unit";
  Cell* norms;

  LAFEM_HOST_DEVICE void operator()(Index j) const { norms[j] = {power_of_two_below(norms[j].re), 0}; }
};

/// Raises the rows' or the columns' maxima by the magnitudes r_i |a_ij| c_j.
template <class W>
struct FindMaxima {
  static constexpr const char* name = "equilibrate";
  using Types = WideTypes;
  CsrView a;
  const double* row_scales;
  const double* column_scales;
  UpperBound* maxima;
  bool of_columns;

  LAFEM_HOST_DEVICE CsrView& walked() { return a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double most = 0;
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const W value = a.value<W>(k);
      const double size = larger(magnitude(real(value)), magnitude(imag(value))) * row_scales[row] *
                          column_scales[a.indices[k]];
      most = larger(most, size);
      if (of_columns && size > 0) maxima[a.indices[k]].note(size);
    }
    if (!of_columns && most > 0) maxima[row].note(most);
  }
};

struct ReadMaximum {
  static constexpr const char* name = "equilibrate";
  double* sizes;
  const UpperBound* maxima;

  LAFEM_HOST_DEVICE void operator()(Index i) const { sizes[i] = maxima[i].value(); }
};

/// Divides each scale by about its line's maximum, or by the root of that, and notes those that change.
struct Rescale {
  static constexpr const char* name = "equilibrate";
  double* scales;
  const double* maxima;
  bool by_root;
  FirstIndex* changed;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    // The root is 1 for maxima from 1/2 to 2.
    const double divisor = power_of_two_below(by_root ? __builtin_sqrt(2 * maxima[i]) : maxima[i]);
    scales[i] /= divisor;
    if (divisor != 1) changed->note(i);
  }
};

/// to_ij = r_i a_ij c_j, in double or in single precision.
template <class V>
struct ScaleValues {
  static constexpr const char* name = "scale_values";
  V* to;
  CsrView a;
  const double* row_scales;
  const double* column_scales;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k)
      to[k] = cast<V>(column_scales[a.indices[k]] * (row_scales[row] * a.value<Wide<V>>(k)));
  }
};

}  // namespace lafem::detail::arch
