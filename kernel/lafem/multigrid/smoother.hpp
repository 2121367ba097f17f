#pragma once

#include <lafem/precond/chebyshev.hpp>

namespace lafem::detail {

/// What a cycle does between a level's two smoothings.
class CoarseCorrection {
 public:
  /// Improves x, which is about A^-1 b. It may overwrite `spare`.
  virtual void correct(const Queue& queue, const ColumnsView& x, const ColumnsView& spare,
                       const ColumnsView& b) const = 0;

 protected:
  ~CoarseCorrection() = default;
};

/// Damps the errors of one level that the next coarser cannot represent.
class Smoother {
 public:
  Smoother(std::shared_ptr<const Operator> matrix, Format vector_format)
      : a(std::move(matrix)), format(vector_format) {}
  Smoother(const Smoother&) = delete;
  Smoother& operator=(const Smoother&) = delete;
  virtual ~Smoother() = default;

  /// Smooths from zero, has that corrected, and smooths again. The result is in z, and <b, z> in `dot` if
  /// that is given. Until then the smoother keeps its iterate in z or in `spare`, as suits it.
  virtual void smooth_around(const Queue& queue, const CoarseCorrection& coarse, const ColumnsView& z,
                             const ColumnsView& spare, const ColumnsView& b, Cell* dot) const = 0;

  /// As for an ApproximateInverse.
  virtual void reserve(int /*count*/) {}
  virtual bool can_record() const { return a->can_record(); }

  const std::shared_ptr<const Operator> a;
  const Format format;
};

/// For a Hermitian matrix. A polynomial of degree k damps eigenvalues down to about 1 / (2 k^2) of the
/// largest; for k = 1 the ratio of 4 is that of aggregates two nodes wide.
inline double smoothing_ratio(int degree) { return 2.0 + 2.0 * degree * degree; }

std::shared_ptr<Smoother> chebyshev_smoother(const Chebyshev& steps);

/// The same polynomial in M A, for a matrix M of a rank's own rows, and the largest eigenvalue of M A.
std::shared_ptr<Smoother> chebyshev_smoother(std::shared_ptr<const Operator> a,
                                             std::shared_ptr<const Operator> m, Format vectors,
                                             double largest, double ratio, int degree);

/// So many steps of x += damping M (b - A x), before and after.
std::shared_ptr<Smoother> richardson_smoother(std::shared_ptr<const Operator> a, Inverse m, double damping,
                                              int steps);

}  // namespace lafem::detail
