#include "shape.hpp"

#include <algorithm>

namespace lafem::fem {
namespace {

/// A product of factors that are each linear in the point, with its gradient.
struct Product {
  void times(double factor, const Point& slope) {
    gradient = factor * gradient + value * slope;
    value *= factor;
  }

  /// The factors of one barycentric coordinate, which at the function's own node is `own`.
  void vanish_below(double own, int order, double coordinate, const Point& slope) {
    for (int k = 0; k < own * order; ++k)
      times((order * coordinate - k) / (k + 1), double(order) / (k + 1) * slope);
  }

  double value = 1;
  Point gradient{};
};

}  // namespace

const Shape& shape_at(int index) {
  static const std::array<Shape, shape_count> shapes{{
      {"point", 0, 1, {"0"}, {}, {}, {}},
      {"line", 1, 2, {"0", "1", "01"}, {}, {}, {}},
      {"triangle",
       2,
       3,
       {"0", "1", "2", "01", "12", "02"},
       {"0", "1", "2", "01", "12", "02"},
       {"01", "12", "20"},
       {5, 22}},
      {"quadrilateral",
       2,
       4,
       {"0", "1", "2", "3", "01", "12", "23", "03", "0123"},
       {"0", "1", "2", "3", "01", "12", "23", "03", "0123"},
       {"01", "12", "23", "30"},
       {9, 28}},
      {"tetrahedron",
       3,
       4,
       {"0", "1", "2", "3", "01", "12", "02", "03", "23", "13"},
       {"0", "1", "2", "3", "01", "12", "02", "03", "13", "23"},
       {"021", "013", "032", "123"},
       {10, 24}},
      {"hexahedron",
       3,
       8,
       {"0",  "1",  "2",  "3",  "4",  "5",  "6",    "7",    "01",   "03",   "04",   "12",   "15",      "23",
        "26", "37", "45", "47", "56", "67", "0123", "0145", "0347", "1256", "2367", "4567", "01234567"},
       {"0",  "1",  "2",  "3",  "4",  "5",  "6",    "7",    "01",   "12",   "23",   "03",   "45",      "56",
        "67", "47", "04", "15", "26", "37", "0347", "1256", "0145", "2367", "0123", "4567", "01234567"},
       {"0321", "0154", "0473", "1265", "2376", "4567"},
       {12, 29}},
  }};
  return shapes[index];
}

int shape_index(int dimension, int corners) {
  return dimension < 2 ? dimension : 2 * dimension - (corners == dimension + 1 ? 2 : 1);
}

Point Shape::position(int node) const {
  Point sum{};
  for (const char digit : nodes[node]) {
    const int c = digit - '0';
    sum = sum + (is_simplex() ? Point{double(c == 1), double(c == 2), double(c == 3)}
                              : Point{double((c ^ c >> 1) & 1), double(c >> 1 & 1), double(c >> 2)});
  }
  return 1 / double(nodes[node].size()) * sum;
}

int Shape::node_at(const Point& place) const {
  int node = 0;
  while (position(node) != place) ++node;
  return node;
}

/// A cube is a product of lines, each with two barycentric coordinates.
Basis::Basis(const Shape& shape, int order, const Point& place) : dimension(shape.dimension) {
  for (int a = 0; a < shape.node_count(order); ++a) {
    const Point own = shape.position(a);
    Product product;
    Point all_axes{};
    for (int d = 0; d < dimension; ++d) {
      Point axis{};
      axis[d] = all_axes[d] = 1;
      product.vanish_below(own[d], order, place[d], axis);
      if (!shape.is_simplex()) product.vanish_below(1 - own[d], order, 1 - place[d], -1 * axis);
    }
    if (shape.is_simplex())
      product.vanish_below(1 - dot(own, all_axes), order, 1 - dot(place, all_axes), -1 * all_axes);
    values.push_back(product.value);
    derivatives.push_back(product.gradient);
  }
}

std::vector<Basis> bases_at_nodes(const Shape& shape, int order) {
  std::vector<Basis> bases;
  bases.reserve(shape.node_count(order));
  for (int a = 0; a < shape.node_count(order); ++a) bases.emplace_back(shape, order, shape.position(a));
  return bases;
}

}  // namespace lafem::fem
