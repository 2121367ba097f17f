#include "simplices.hpp"

#include <algorithm>
#include <string>

namespace lafem::fem {
namespace {

/// The node amid two corners lies on the smallest edge, face or body that has both.
int node_amid(const Shape& shape, char a, char b) {
  int found = -1;
  for (int k = 0; k < std::ssize(shape.nodes); ++k) {
    const std::string_view digits = shape.nodes[k];
    const bool has_both =
        digits.find(a) != std::string_view::npos && digits.find(b) != std::string_view::npos;
    if (has_both && (found < 0 || digits.size() < shape.nodes[found].size())) found = k;
  }
  return found;
}

/// The corners of each face go round its outward normal.
std::vector<std::string_view> faces_of(const Shape& shape) {
  return shape.dimension == 2 ? std::vector<std::string_view>{"0123"} : shape.sides;
}

}  // namespace

const Shape& prism() {
  static const Shape shape{"prism",
                           3,
                           6,
                           {"0", "1", "2", "3", "4", "5", "01", "02", "03", "12", "14", "25", "34", "35",
                            "45", "0134", "0235", "1245"},
                           {},
                           {"021", "345", "0143", "1254", "2035"},
                           {}};
  return shape;
}

const Shape& pyramid() {
  static const Shape shape{
      "pyramid", 3,
      5,         {"0", "1", "2", "3", "4", "01", "03", "04", "12", "14", "23", "24", "34", "0123"},
      {},        {"0321", "014", "124", "234", "304"},
      {}};
  return shape;
}

std::vector<std::vector<int>> simplices_of(const Shape& shape, std::span<const Node> nodes) {
  const auto number = [&](char digit) { return nodes[digit - '0']; };
  const char apex = std::ranges::min(std::string_view("01234567").substr(0, shape.corners), {}, number);
  const Shape& simplex = shape_at(shape_index(shape.dimension, shape.dimension + 1));
  std::vector<std::vector<int>> pieces;
  for (const std::string_view face : faces_of(shape)) {
    if (shape.dimension == 3 && face.find(apex) != std::string_view::npos) continue;
    std::string round(face);
    std::ranges::rotate(round, std::ranges::min_element(round, {}, number));
    for (std::size_t k = 1; k + 1 < round.size(); ++k) {
      const std::string corners{round[0], round[k], round[k + 1], apex};
      std::vector<int>& piece = pieces.emplace_back();
      for (const std::string_view digits : simplex.nodes)
        piece.push_back(node_amid(shape, corners[digits.front() - '0'], corners[digits.back() - '0']));
    }
  }
  return pieces;
}

}  // namespace lafem::fem
