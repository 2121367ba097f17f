#pragma once

#include <lafem/container/dense_vector.hpp>
#include <lafem/container/sparse/elements.hpp>

#include <vector>

namespace lafem {

/// A quadrature rule, and up to 32 shape functions at its points. Grows only at the end.
struct ReferenceElement {
  int dimensions = 0;                 ///< The element has 1, 2 or 3 dimensions.
  std::vector<double> weights{};      ///< The rule has one weight for each point.
  std::vector<double> values{};       ///< The functions' values, by point and within that by function.
  std::vector<double> derivatives{};  ///< The functions' derivatives, by point, function and direction.
};

/// Element matrices and vectors of the usual forms, computed in the Context for an Assembler or
/// add_element_vectors. The elements are isoparametric, of either orientation, and may be lines or surfaces
/// in space.
///
/// A coefficient has one value for all, one for each element, or one for each point of each element. Nothing
/// waits.
class Integrator {
 public:
  /// It shares the coordinates, which are x, y and z of each node. Waits.
  Integrator(const Elements& elements, const DenseVector<double>& coordinates,
             const ReferenceElement& reference);

  /// Copies share the elements and the tables. There is no move, so that none is ever empty.
  Integrator(const Integrator&) = default;
  Integrator& operator=(const Integrator&) = default;
  ~Integrator() = default;

  /// Returns the element vectors of the integral of f v, one after the other.
  DenseVector<double> load(const DenseVector<double>& f) const;

  /// Returns the element matrices of the integral of c u v, one after the other.
  DenseVector<double> mass(const DenseVector<double>& c) const;

  /// Returns the element matrices of the integral of c grad u . grad v, one after the other.
  DenseVector<double> diffusion(const DenseVector<double>& c) const;

  /// Returns the element matrices of the integral of lambda div u div v + 2 mu eps(u) : eps(v), with as many
  /// unknowns at a node as the element has dimensions.
  DenseVector<double> elasticity(const DenseVector<double>& lambda, const DenseVector<double>& mu) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace lafem
