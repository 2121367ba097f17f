#include "large_vector.hpp"
#include "refine.hpp"

#include <algorithm>

namespace lafem::fem {
namespace {

/// One of the cells that a cell is split into.
struct Child {
  Child(const Shape& shape, std::vector<int> nodes) : corners(std::move(nodes)) {
    const auto at = [&](int c) { return shape.position(corners[c]); };
    if (shape.dimension == 3 && determinant(Basis(shape, 1, {}).slopes(at)) < 0)
      std::swap(corners[0], corners[1]);
    for (int a = 0; a < shape.node_count(2); ++a)
      in_parent.emplace_back(shape, 2, Basis(shape, 1, shape.position(a)).value(at));
  }

  std::vector<int> corners;      ///< among the parent's nodes
  std::vector<Basis> in_parent;  ///< at the child's nodes of second order
};

/// The octahedron inside a tetrahedron has three diagonals: each, and the nodes around it.
constexpr int octahedron[3][6] = {{4, 8, 5, 6, 7, 9}, {5, 7, 4, 6, 8, 9}, {6, 9, 4, 5, 8, 7}};

/// A half-size copy at each corner, and what those leave of a simplex.
std::vector<Child> children_of(const Shape& shape, int diagonal) {
  std::vector<Child> children;
  for (int corner = 0; corner < shape.corners; ++corner) {
    std::vector<int> nodes(shape.corners);
    for (int c = 0; c < shape.corners; ++c)
      nodes[c] = shape.node_at(0.5 * (shape.position(corner) + shape.position(c)));
    children.emplace_back(shape, std::move(nodes));
  }
  if (shape.corners == 3) children.emplace_back(shape, std::vector{3, 4, 5});
  const int* const o = octahedron[diagonal];
  for (int k = 0; shape.is_simplex() && shape.dimension == 3 && k < 4; ++k)
    children.emplace_back(shape, std::vector{o[0], o[1], o[2 + k], o[2 + (k + 1) % 4]});
  return children;
}

/// The shortest keeps the cells in good shape.
int diagonal_of(const Mesh& mesh, const Block& block, Index element) {
  if (block.shape->dimension < 3 || !block.shape->is_simplex()) return 0;
  const auto span = [at = mesh.positions(block, element)](const int* ends) {
    return length(at(ends[0]) - at(ends[1]));
  };
  return static_cast<int>(std::ranges::min_element(octahedron, {}, span) - octahedron);
}

Block split_block(const Mesh& mesh, const Block& block) {
  const Shape& shape = *block.shape;
  const std::array ways{children_of(shape, 0), children_of(shape, 1), children_of(shape, 2)};
  const Index count = std::ssize(ways[0]);
  Block fine{&shape, 1, large_vector<Node>(block.size() * count * shape.corners),
             large_vector<Label>(block.size() * count), large_vector<Point>(block.curves.size() * count)};
#pragma omp parallel for
  for (Index element = 0; element < block.size(); ++element) {
    for (Index k = element * count; const Child& child : ways[diagonal_of(mesh, block, element)]) {
      for (int c = 0; c < shape.corners; ++c)
        fine.nodes[k * shape.corners + c] = block[element][child.corners[c]];
      for (int a = 0; !block.curves.empty() && a < block.width(); ++a)
        fine.curves[k * block.width() + a] =
            child.in_parent[a].value([&](int b) { return block.curve(element)[b]; });
      fine.labels[k++] = block.labels[element];
    }
  }
  return fine;
}

}  // namespace

void split_cells(Mesh& mesh) {
  for (Block& block : mesh.blocks) block = split_block(mesh, block);
}

}  // namespace lafem::fem
