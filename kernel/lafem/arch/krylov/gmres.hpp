// The small dense steps of GMRES, on one thread of the device.
#pragma once

#include <lafem/arch/krylov/progress.hpp>

namespace lafem::detail::arch {

/// The stored basis is `stretch` times the orthonormal one, which keeps its entries in the range of 16 bits.
template <class W>
struct GmresStep {
  static constexpr const char* name = "gmres_advance";
  using Types = WideTypes;
  enum Phase { first_pass, second_pass, rotate, back_substitute };

  Progress* progress;
  Phase phase;
  int column;
  int ld;
  double stretch;
  W* triangle;  ///< ld x (ld - 1): the Hessenberg matrix, rotated
  W* cosines;
  double* sines;
  W* rotated_rhs;
  W* coefficients;  ///< products with the basis, which become its coefficients
  Cell* norm;       ///< of the new vector

  LAFEM_HOST_DEVICE void operator()(Index /*only*/) const {
    W* const h = triangle + Index{column} * ld;
    if (phase == back_substitute) return solve();
    if (phase == rotate) return turn(h);
    for (int i = 0; i <= column; ++i) {
      h[i] = (phase == first_pass ? W{} : h[i]) + (1 / stretch) * coefficients[i];
      coefficients[i] = (-1 / (stretch * stretch)) * coefficients[i];
    }
  }

  LAFEM_HOST_DEVICE void turn(W* h) const {
    if (column == 0) rotated_rhs[0] = cast<W>(__builtin_sqrt(progress->goal.start));
    double whole = norm->re;
    for (int i = 0; i <= column; ++i) whole = larger(whole, magnitude(h[i]));
    for (int i = 0; i < column; ++i) {
      const W upper = conj(cosines[i]) * h[i] + sines[i] * h[i + 1];
      h[i + 1] = cosines[i] * h[i + 1] - sines[i] * h[i];
      h[i] = upper;
    }
    // A column that the earlier ones span adds nothing.
    const double pivot = magnitude(Cell{magnitude(h[column]), norm->re});
    const bool spanned = !(pivot > 0x1p-50 * whole);
    cosines[column] = spanned ? W{} : (1 / pivot) * h[column];
    sines[column] = spanned ? 1 : norm->re / pivot;
    h[column] = cast<W>(spanned ? 0 : pivot);
    rotated_rhs[column + 1] = -sines[column] * rotated_rhs[column];
    rotated_rhs[column] = conj(cosines[column]) * rotated_rhs[column];
    const double squares = abs2(rotated_rhs[column + 1]);
    const bool ends = column + 2 == ld || !(norm->re > 0x1p-50 * whole);
    progress->close(squares, squares,
                    !is_finite(whole) ? Stop::not_finite : (ends ? Stop::restart : Stop::running));
  }

  /// For the first `column` columns.
  LAFEM_HOST_DEVICE void solve() const {
    for (int i = column - 1; i >= 0; --i) {
      W sum = rotated_rhs[i];
      for (int j = i + 1; j < column; ++j) sum -= triangle[i + Index{j} * ld] * coefficients[j];
      coefficients[i] = triangle[i + Index{i} * ld] == W{} ? W{} : sum / triangle[i + Index{i} * ld];
    }
  }
};

}  // namespace lafem::detail::arch
