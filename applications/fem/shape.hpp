// Reference cells, in the unit cube. Nodes come in Gmsh's order: the corners, and then those of second order.
#pragma once

#include "geometry.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace lafem::fem {

struct Shape {
  std::string_view name;
  int dimension;
  int corners;

  /// Each node as the digits of the corners that it lies amid; the same in VTK's order; and the sides.
  std::vector<std::string_view> nodes;
  std::vector<std::string_view> vtk_nodes;
  std::vector<std::string_view> sides;

  std::array<int, 2> vtk_types;  ///< of first and second order

  bool is_simplex() const { return corners == dimension + 1; }
  int node_count(int order) const { return order == 1 ? corners : static_cast<int>(nodes.size()); }
  Point position(int node) const;
  int node_at(const Point& place) const;
};

/// Point, line, triangle, quadrilateral, tetrahedron and hexahedron.
inline constexpr int shape_count = 6;
const Shape& shape_at(int index);
int shape_index(int dimension, int corners);

/// The Lagrange functions of one order at one point.
struct Basis {
  Basis(const Shape& shape, int order, const Point& place);

  /// Of the function with the nodal values at(0), at(1), ...
  template <class At>
  auto value(const At& at) const {
    auto sum = values[0] * at(0);
    for (int a = 1; a < std::ssize(values); ++a) sum = sum + values[a] * at(a);
    return sum;
  }

  /// Its derivatives along the reference axes.
  template <class At>
  Frame slopes(const At& at) const {
    Frame t{};
    for (int a = 1; a < std::ssize(values); ++a) {
      for (int d = 0; d < 3; ++d) t[d] = t[d] + derivatives[a][d] * (at(a) - at(0));
    }
    return t;
  }

  /// The same for the nodes' positions; a surface's third vector is its unit normal.
  template <class At>
  Frame frame(const At& at) const {
    Frame t = slopes(at);
    if (dimension == 2) t[2] = unit(cross(t[0], t[1]));
    return t;
  }

  int dimension;
  std::vector<double> values;
  std::vector<Point> derivatives;
};

/// At each node of that order.
std::vector<Basis> bases_at_nodes(const Shape& shape, int order);

}  // namespace lafem::fem
