// Integrals over isoparametric elements, one task for each element.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

inline constexpr int most_shape_functions = 32;

struct Vector3 {
  double at[3];

  friend LAFEM_HOST_DEVICE double dot(const Vector3& a, const Vector3& b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
  }
  friend LAFEM_HOST_DEVICE Vector3 cross(const Vector3& a, const Vector3& b) {
    return {{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
             a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
  }
  LAFEM_HOST_DEVICE void add(double factor, const Vector3& x) {
    for (int i = 0; i < 3; ++i) at[i] += factor * x.at[i];
  }
};

/// One value for all, for each element, or for each quadrature point.
struct SampledCoefficient {
  const double* values;
  Index element_step;
  Index point_step;

  LAFEM_HOST_DEVICE double operator()(Index element, int point) const {
    return values[element * element_step + point * point_step];
  }
};

struct IntegrateElement {
  static constexpr const char* name = "element_integrals";
  enum Form { load, mass, diffusion, elasticity };

  Form form;
  double* results;
  SampledCoefficient first;
  SampledCoefficient second;
  const Column* nodes;
  const Vector3* coordinates;
  int count;  ///< of an element's nodes
  int dimensions;
  int points;
  const double* weights;
  const double* values;
  const double* derivatives;

  LAFEM_HOST_DEVICE Index entries_each() const {
    const Index rows = form == elasticity ? count * dimensions : count;
    return form == load ? rows : rows * rows;
  }

  LAFEM_HOST_DEVICE void operator()(Index element) const {
    double* const result = results + element * entries_each();
    for (Index k = 0; k < entries_each(); ++k) result[k] = 0;
    Vector3 gradients[most_shape_functions];
    for (int q = 0; q < points; ++q) {
      const double weight =
          weights[q] * map_point(nodes + element * count, derivatives + q * count * dimensions, gradients);
      const double* const shape = values + q * count;
      const double factor = weight * first(element, q);
      for (int b = 0; b < count; ++b) {
        if (form == load) result[b] += factor * shape[b];
        for (int a = 0; form == mass && a < count; ++a)
          result[a + b * count] += factor * (shape[a] * shape[b]);
        for (int a = 0; form == diffusion && a < count; ++a)
          result[a + b * count] += factor * dot(gradients[a], gradients[b]);
      }
      if (form == elasticity) add_elastic(result, gradients, factor, weight * second(element, q));
    }
  }

 private:
  /// Returns the measure. A line or a surface gets further tangents at right angles, which makes one formula
  /// do.
  LAFEM_HOST_DEVICE double map_point(const Column* own, const double* slopes, Vector3* gradients) const {
    Vector3 t[3]{};
    for (int a = 1; a < count; ++a) {
      // From the first node, so that small cells far from the origin keep their digits.
      Vector3 offset = coordinates[own[a]];
      offset.add(-1, coordinates[own[0]]);
      for (int d = 0; d < 3; ++d) t[d].add(d < dimensions ? slopes[a * dimensions + d] : 0, offset);
    }
    if (dimensions == 1)
      t[1] = unit(cross(
          t[0], magnitude(t[0].at[0]) > magnitude(t[0].at[1]) ? Vector3{{0, 1, 0}} : Vector3{{1, 0, 0}}));
    if (dimensions < 3) t[2] = unit(cross(t[0], t[1]));
    const Vector3 duals[3] = {cross(t[1], t[2]), cross(t[2], t[0]), cross(t[0], t[1])};
    const double determinant = dot(t[0], duals[0]);
    const double inverse = 1 / determinant;
    for (int a = 0; form >= diffusion && a < count; ++a) {
      Vector3 gradient{};
      for (int d = 0; d < 3; ++d)
        gradient.add(d < dimensions ? inverse * slopes[a * dimensions + d] : 0, duals[d]);
      gradients[a] = gradient;
    }
    return magnitude(determinant);
  }

  static LAFEM_HOST_DEVICE Vector3 unit(const Vector3& v) {
    Vector3 scaled{};
    if (dot(v, v) > 0) scaled.add(1 / __builtin_sqrt(dot(v, v)), v);
    return scaled;
  }

  LAFEM_HOST_DEVICE void add_elastic(double* result, const Vector3* gradients, double lambda,
                                     double mu) const {
    for (int b = 0; b < count; ++b) {
      const Vector3& right = gradients[b];
      for (int j = 0; j < dimensions; ++j) {
        for (int a = 0; a < count; ++a) {
          const Vector3& left = gradients[a];
          for (int i = 0; i < dimensions; ++i)
            *result++ += lambda * (left.at[i] * right.at[j]) +
                         mu * (left.at[j] * right.at[i] + (i == j ? dot(left, right) : 0));
        }
      }
    }
  }
};

}  // namespace lafem::detail::arch
