#pragma once

#include "mesh.hpp"

#include <functional>
#include <map>

namespace lafem::fem {

/// Makes a Mesh of elements as they come: repeated, of either orientation and order, among nodes that no cell
/// uses.
class MeshBuilder {
 public:
  explicit MeshBuilder(std::string name) { mesh_.name = std::move(name); }

  /// Adds a node, with its tag in the file if it has one.
  Node add_node(const Point& point, std::optional<Index> tag = {});
  void name_group(int dimension, int number, std::string name) {
    mesh_.groups[group(dimension, number)].name = std::move(name);
  }
  Label label(int dimension, std::span<const int> numbers);

  /// With its corners, all nodes of second order, or those on its edges. `tag` and `place` are for messages.
  void add_element(int shape, std::span<const Node> nodes, Label label, Index tag, Index place);

  /// A prism or a pyramid, likewise. With one of these, finish() cuts all elements into simplices.
  void add_element(const Shape& solid, std::span<const Node> nodes, Label label, Index tag, Index place);

  /// Throws FileError for a degenerate cell; `place_text` starts the message.
  Mesh finish(const std::function<std::string(Index place)>& place_text) &&;

 private:
  struct Given {
    Index tag;
    Index place;
    Index first;  ///< of its nodes
    int count;
    Label label;
  };

  int group(int dimension, int number);
  Label label_of(std::vector<int> groups);
  std::span<const Node> corners(const Given& element, int shape) const {
    return std::span(nodes_).subspan(element.first, shape_at(shape).corners);
  }
  void cut_into_simplices();
  void cut(const Given& element, const Shape& shape);
  void merge_repeats(int shape);
  std::vector<Point> curve_of(const Given& element, const Shape& shape, int order) const;
  void take_cells(int index);
  void take_parts_of_cells(int shape, const CellsAtNodes& cells);
  void add_outer_boundary(const CellsAtNodes& cells);
  void reorder();
  [[noreturn]] void refuse(const Given& element, const Shape& shape, std::string_view fault) const;

  Mesh mesh_;
  std::array<std::vector<Given>, shape_count> given_;
  std::vector<std::pair<Given, const Shape*>> prisms_and_pyramids_;
  std::vector<Node> nodes_;
  std::map<std::pair<int, int>, int> groups_;
  std::map<std::vector<int>, Label> labels_{{{}, no_groups}};
  std::function<std::string(Index)> place_text_;
};

}  // namespace lafem::fem
