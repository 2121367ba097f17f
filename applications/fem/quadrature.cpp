#include "quadrature.hpp"

namespace lafem::fem {
namespace {

struct LinePoint {
  double place;
  double weight;
};

/// On 0 ... 1, for the weight (1 - t)^power. The points are the roots of Jacobi's polynomial.
std::vector<LinePoint> gauss_jacobi(int n, int power) {
  const double a = power;
  const auto centre = [=](int k) {
    return k == 0 ? 1 / (a + 2) : (1 - a * a / ((2 * k + a) * (2 * k + a + 2))) / 2;
  };
  const auto beside = [=](int k) {
    return k == 0 ? 0 : k * (k + a) / ((2 * k + a) * std::sqrt((2 * k + a) * (2 * k + a) - 1));
  };
  struct Sturm {
    int roots_above = 0;
    double squares = 0;
  };
  const auto recur = [&](double t) {  // over the orthonormal polynomials
    Sturm sturm;
    double before = 0;
    double value = std::sqrt(a + 1);
    for (int k = 0; k < n; ++k) {
      sturm.squares += value * value;
      before = std::exchange(value, ((t - centre(k)) * value - beside(k) * before) / beside(k + 1));
      sturm.roots_above += (value < 0) != (before < 0) ? 1 : 0;
    }
    return sturm;
  };
  std::vector<LinePoint> points;
  for (int k = 0; k < n; ++k) {
    std::array<double, 2> bounds{0, 1};
    for (int step = 0; step < 60; ++step) {
      const double middle = (bounds[0] + bounds[1]) / 2;
      bounds[recur(middle).roots_above > k ? 0 : 1] = middle;
    }
    points.push_back({bounds[0], 1 / recur(bounds[0]).squares});
  }
  return points;
}

}  // namespace

/// A simplex is a collapsed cube (Stroud's conical product).
Quadrature::Quadrature(const Shape& shape, int order, int n) : weights{1} {
  std::vector<Point> places{{}};
  for (int d = 0; d < shape.dimension; ++d) {
    const std::vector<Point> lower = std::exchange(places, {});
    const std::vector<double> lower_weights = std::exchange(weights, {});
    for (const auto [t, weight] : gauss_jacobi(n, shape.is_simplex() ? d : 0)) {
      for (std::size_t k = 0; k < lower.size(); ++k) {
        places.emplace_back((shape.is_simplex() ? 1 - t : 1) * lower[k])[d] = t;
        weights.push_back(weight * lower_weights[k]);
      }
    }
  }
  for (const Point& place : places) bases.emplace_back(shape, order, place);
}

ReferenceElement Quadrature::reference() const {
  ReferenceElement element{bases[0].dimension, weights};
  for (const Basis& basis : bases) {
    element.values.insert(element.values.end(), basis.values.begin(), basis.values.end());
    for (const Point& slope : basis.derivatives)
      element.derivatives.insert(element.derivatives.end(), slope.begin(),
                                 slope.begin() + element.dimensions);
  }
  return element;
}

}  // namespace lafem::fem
