#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/for_each.hpp>

#include <optional>

namespace lafem::detail::arch {

/// What a factorisation found, in the device's memory.
struct PivotReport {
  FirstIndex lost;
  int vendor_info = 0;

  /// The first bad pivot, or -1.
  Index first() const {
    const Index pivot = smaller(lost.value, vendor_info > 0 ? vendor_info - 1 : FirstIndex::none);
    return pivot == FirstIndex::none ? -1 : pivot;
  }
};

/// A pivot is lost if it is not finite, or no larger than the rounding error of what was subtracted to form
/// it. Scaling rows or columns does not change that.
template <class T>
LAFEM_HOST_DEVICE bool is_lost(double pivot, double subtracted) {
  constexpr double few_roundings = 4 * (is_same<Real<T>, double> ? 0x1p-53 : 0x1p-24);
  return !(pivot > few_roundings * subtracted) || !is_finite(pivot);
}

/// Vendors report only pivots that are exactly zero or negative.
template <class T>
struct CheckPivot {
  static constexpr const char* name = "check_pivot";
  MatrixView factors;
  bool is_cholesky;
  Uplo uplo;
  PivotReport* report;

  LAFEM_HOST_DEVICE double size(Index row, Index column) const {
    const bool mirrored = is_cholesky && (row < column) == (uplo == Uplo::lower);
    return magnitude(static_cast<const T*>(
        factors.data)[mirrored ? column + row * factors.ld : row + column * factors.ld]);
  }

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    double subtracted = 0;
    for (Index j = 0; j < k; ++j) subtracted += size(k, j) * size(j, k);
    if (is_lost<T>(is_cholesky ? size(k, k) * size(k, k) : size(k, k), subtracted)) report->lost.note(k);
  }
};

/// A square matrix in factored form: Cholesky's from one triangle, or LU with row swaps. Nothing here waits
/// but check().
class Factors {
 public:
  /// Factors a copy of `a`; by Cholesky if a triangle is given.
  Factors(const Context& context, const MatrixView& a, std::optional<Uplo> triangle);

  const Context& context() const { return context_; }
  const WorkMatrix& matrix() const { return matrix_; }

  /// Waits, and throws PivotError if the factorisation failed.
  void check() const;

  /// b = op(A)^-1 b
  void solve(const MatrixView& b, Op op) const;

 private:
  const char* name() const { return triangle_ ? "Cholesky" : "LU"; }

  Context context_;
  std::optional<Uplo> triangle_;
  WorkMatrix matrix_;
  Buffer swaps_;
  Buffer report_;
};

}  // namespace lafem::detail::arch
