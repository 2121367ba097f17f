#pragma once

#include "shape.hpp"

#include <lafem/lafem.hpp>

#include <cstdint>
#include <string>

namespace lafem::fem {

using Node = std::int32_t;

/// Stands for a set of physical groups.
using Label = std::int32_t;
inline constexpr Label no_groups = 0;
inline constexpr Label outer_boundary = 1;

/// The elements of one shape.
struct Block {
  const Shape* shape = nullptr;
  int order = 1;
  std::vector<Node> nodes{};
  std::vector<Label> labels{};

  /// For curved cells, the positions of each one's nodes of second order, whatever `order` is.
  std::vector<Point> curves{};

  /// The tags of those nodes, until the cells are split.
  std::vector<Index> curve_tags{};

  Index size() const { return std::ssize(labels); }
  int width() const { return shape->node_count(order); }
  std::span<const Node> operator[](Index element) const {
    return std::span(nodes).subspan(element * width(), width());
  }
  std::span<const Point> curve(Index element) const {
    return std::span(curves).subspan(element * shape->nodes.size(), shape->nodes.size());
  }

  /// Only these, in this order.
  Block select(std::span<const Index> elements) const;
};

struct Group {
  int dimension;
  int number;
  std::string name;

  /// Returns the number and the name for a message, such as: 7 "lid".
  std::string text() const { return std::to_string(number) + (name.empty() ? "" : " \"" + name + '"'); }
};

/// A set of cells that hang together by shared nodes, as find_bodies() finds it.
struct Body {
  Box box;
  Label label;  ///< of one of its cells
};

/// Cells, which are the elements of the highest dimension, and the sides, edges and points that are in
/// groups.
struct Mesh {
  Mesh();

  /// The blocks of the cells, and of the elements of one dimension.
  std::span<const Block> cells() const { return of_dimension(dimension); }
  std::span<const Block> of_dimension(int d) const {
    return std::span(blocks).subspan(shape_index(d, d + 1), d < 2 ? 1 : 2);
  }
  Index cell_count() const { return cells()[0].size() + cells()[1].size(); }

  /// For Basis: the positions of an element's nodes.
  auto positions(const Block& block, Index element) const {
    return [this, own = block[element]](int a) -> const Point& { return points[own[a]]; };
  }

  /// Keeps only these nodes, in this order. No element may have another.
  void renumber(std::span<const Node> kept);

  std::string name;
  int dimension = 0;
  int given_order = 1;
  std::vector<Point> points;

  /// Only a mesh from a file has tags. Each point has its tag in that file, or 0 if the point is new.
  bool has_tags = false;
  std::vector<Index> tags;

  std::array<Block, shape_count> blocks;
  std::vector<Group> groups;
  std::vector<std::vector<int>> groups_of_label{{}, {}};
  std::vector<Body> bodies;
  std::vector<int> body_of_label;  ///< for those of cells
};

/// For each node, the cells that have it as a corner. Cells are numbered through both blocks.
class CellsAtNodes {
 public:
  explicit CellsAtNodes(const Mesh& mesh);

  /// How many cells have all of these corners, and the first of them.
  std::pair<int, Index> holding(std::span<const Node> corners) const;

 private:
  const Mesh& mesh_;
  std::vector<Index> offsets_;
  std::vector<Index> cells_;
};

}  // namespace lafem::fem
