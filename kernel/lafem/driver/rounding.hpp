// What rounding does to a System's residuals. The matrix has entries, and the vectors are in double
// precision. All is collective.
#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

/// The largest relative error of one rounding in the format's precision.
inline double roundoff_of(Format format) { return format == wide_format(format) ? 0x1p-53 : 0x1p-24; }

/// sizes = |b| + |A| |x|, row by row, and their inverses; with the entries of |x| raised as for
/// SolveResult::backward_error.
void residual_sizes(const System& system, const VectorView& sizes, const VectorView& inverses,
                    const VectorView& x, double x_norm, const VectorView& b);

/// The largest |r_i| over those sizes.
double backward_error_of(const System& system, const VectorView& r, const VectorView& x, double x_norm,
                         const VectorView& b);

/// The largest |a_ij x_j| of each row, with the sign of x_i.
WorkVector largest_terms(const SplitBlocks& a, const VectorView& x);

/// The norm of the residual that rounding an exact x leaves. Each entry moves by 0.42 roundings in the root
/// mean square, and a row's other terms add a fifth to its largest.
double residual_floor(const System& system, const VectorView& x);

/// If the filtered and reduced matrix takes v to zero, as far as rounding lets one tell: the global index of
/// its largest entry. Else -1.
Index null_vector_peak(const System& system, const VectorView& v);

}  // namespace lafem::detail
