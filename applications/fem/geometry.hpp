#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace lafem::fem {

using Point = std::array<double, 3>;

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double factor, const Point& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point unit(const Point& a) { return 1 / length(a) * a; }
inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A box whose sides lie along the axes. It is empty at first.
struct Box {
  Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point high = -1 * low;

  void include(const Point& point) {
    for (int d = 0; d < 3; ++d) {
      low[d] = std::min(low[d], point[d]);
      high[d] = std::max(high[d], point[d]);
    }
  }

  bool holds(const Point& point) const {
    return std::ranges::all_of(std::array{0, 1, 2},
                               [&](int d) { return low[d] <= point[d] && point[d] <= high[d]; });
  }

  Point centre() const { return 0.5 * (low + high); }
  double radius() const { return length(high - low) / 2; }

  /// Returns the box with a margin for coordinates that a file has rounded to about six digits.
  Box widened() const {
    const Point margin = 1e-6 * radius() * Point{1, 1, 1};
    return {low - margin, high + margin};
  }
};

/// Three vectors, such as the derivatives of a map along the reference axes.
using Frame = std::array<Point, 3>;

inline double determinant(const Frame& t) { return dot(t[0], cross(t[1], t[2])); }

/// The gradients of the reference coordinates.
inline Frame duals(const Frame& t) {
  const double inverse = 1 / determinant(t);
  return {inverse * cross(t[1], t[2]), inverse * cross(t[2], t[0]), inverse * cross(t[0], t[1])};
}

}  // namespace lafem::fem
