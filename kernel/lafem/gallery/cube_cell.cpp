#include <lafem/gallery/cube_cell.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lafem::detail {
namespace {

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Adds one quadrature point, given each shape function's gradient in the reference element.
void add_point(CellMatrix& stiffness, const Corners& corners, const std::array<Point, 8>& reference,
               double weight) {
  std::array<Point, 3> tangent{};
  for (int a = 0; a < 8; ++a) {
    for (int d = 0; d < 3; ++d) {
      for (int i = 0; i < 3; ++i) tangent[d][i] += reference[a][d] * corners[a][i];
    }
  }
  // The inverse Jacobian's rows, times its determinant.
  const std::array normal{cross(tangent[1], tangent[2]), cross(tangent[2], tangent[0]),
                          cross(tangent[0], tangent[1])};
  std::array<Point, 8> gradient{};
  for (int a = 0; a < 8; ++a) {
    for (int i = 0; i < 3; ++i)
      gradient[a][i] = dot(reference[a], {normal[0][i], normal[1][i], normal[2][i]});
  }
  const double factor = weight / std::abs(dot(tangent[0], normal[0]));
  for (int a = 0; a < 8; ++a) {
    for (int b = 0; b <= a; ++b) stiffness[b][a] = stiffness[a][b] += factor * dot(gradient[a], gradient[b]);
  }
}

}  // namespace

CellMatrix hexahedron_stiffness(const Corners& corners) {
  static const auto at_gauss_points = [] {
    std::array<std::array<Point, 8>, 8> gradients{};
    for (int point = 0; point < 8; ++point) {
      for (int a = 0; a < 8; ++a) {
        const auto value = [&](int d) {
          return ((a ^ point) >> d & 1) == 0 ? 0.5 + std::numbers::inv_sqrt3 / 2
                                             : 0.5 - std::numbers::inv_sqrt3 / 2;
        };
        for (int d = 0; d < 3; ++d)
          gradients[point][a][d] = ((a >> d & 1) != 0 ? 1 : -1) * value((d + 1) % 3) * value((d + 2) % 3);
      }
    }
    return gradients;
  }();
  CellMatrix stiffness{};
  for (const auto& reference : at_gauss_points) add_point(stiffness, corners, reference, 1.0 / 8);
  return stiffness;
}

CellMatrix tetrahedra_stiffness(const Corners& corners) {
  CellMatrix stiffness{};
  std::array axes{0, 1, 2};
  do {  // a tetrahedron is the path from corner 0 to corner 7 that takes the axes in this order
    std::array<Point, 8> reference{};
    int corner = 0;
    for (const int axis : axes) {
      reference[corner][axis] = -1;
      corner |= 1 << axis;
      reference[corner][axis] = 1;
    }
    add_point(stiffness, corners, reference, 1.0 / 6);
  } while (std::ranges::next_permutation(axes).found);
  return stiffness;
}

}  // namespace lafem::detail
