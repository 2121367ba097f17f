#pragma once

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

/// Three vectors, such as the derivatives of a map along the reference axes.
using Frame = std::array<Point, 3>;

inline double determinant(const Frame& t) { return dot(t[0], cross(t[1], t[2])); }

/// The gradients of the reference coordinates.
inline Frame duals(const Frame& t) {
  const double inverse = 1 / determinant(t);
  return {inverse * cross(t[1], t[2]), inverse * cross(t[2], t[0]), inverse * cross(t[0], t[1])};
}

}  // namespace lafem::fem
