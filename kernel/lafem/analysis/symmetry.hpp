#pragma once

#include <lafem/container/filter.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/global/split_csr.hpp>

namespace lafem::detail {

/// Which transposes of a matrix are the matrix itself. For a real one, both or none.
struct Symmetries {
  bool symmetric = false;  ///< A = A^T
  bool hermitian = false;  ///< A = A^H

  bool any() const { return symmetric || hermitian; }
  friend bool operator==(const Symmetries&, const Symmetries&) = default;
};

/// Finds the symmetries of S A S on the filter's corrections, up to the relative error `noise`. The diagonal
/// matrix S is given in doubles, and brings all rows to like size, so that no large diagonal feigns a
/// symmetry; without one it is the identity. The operator takes vectors in double precision. Collective.
Symmetries symmetry_of(const Operator& a, const std::optional<WorkVector>& scales, double noise,
                       const Filter& filter = {});

/// MatrixFacts::convection, from a sample of the rows. Collective.
double convection_of(const SplitCsr& a);

/// Beyond this, convection defeats the smoother and the transfers of smoothed aggregation.
inline constexpr double weak_convection = 0.25;

}  // namespace lafem::detail
