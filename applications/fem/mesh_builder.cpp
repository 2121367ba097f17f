#include "mesh_builder.hpp"
#include "quadrature.hpp"
#include "simplices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lafem::fem {
namespace {

/// Whether the map keeps its orientation, as seen from +z for a surface; nothing if it is flat or folds over.
std::optional<bool> is_upright(std::span<const Basis> bases, std::span<const Point> nodes) {
  const auto at = [&](int a) { return nodes[a]; };
  const bool is_solid = bases[0].dimension == 3;
  const auto area = [&](const Frame& t) {
    return is_solid ? Point{0, 0, determinant(t)} : cross(t[0], t[1]);
  };
  const Point first = area(bases[0].slopes(at));
  for (const Basis& basis : bases) {
    const Frame t = basis.slopes(at);
    const double upright = length(t[0]) * length(t[1]) * (is_solid ? length(t[2]) : 1);
    if (!(dot(area(t), unit(first)) > 1e-13 * upright)) return std::nullopt;
  }
  return first[2] >= 0;
}

}  // namespace

Node MeshBuilder::add_node(const Point& point, std::optional<Index> tag) {
  if (mesh_.points.size() == INT32_MAX)
    throw FileError(fmt::format("{}: there are too many nodes", mesh_.name));
  mesh_.points.push_back(point);
  mesh_.tags.push_back(tag.value_or(0));
  mesh_.has_tags = mesh_.has_tags || tag;
  return static_cast<Node>(mesh_.points.size() - 1);
}

int MeshBuilder::group(int dimension, int number) {
  const auto [place, is_new] = groups_.try_emplace({dimension, number}, groups_.size());
  if (is_new) mesh_.groups.push_back({dimension, number, ""});
  return place->second;
}

Label MeshBuilder::label_of(std::vector<int> groups) {
  std::ranges::sort(groups);
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  const auto [place, is_new] = labels_.try_emplace(groups, mesh_.groups_of_label.size());
  if (is_new) mesh_.groups_of_label.push_back(std::move(groups));
  return place->second;
}

Label MeshBuilder::label(int dimension, std::span<const int> numbers) {
  std::vector<int> groups(numbers.size());
  std::ranges::transform(numbers, groups.begin(), [&](int number) { return group(dimension, number); });
  return label_of(std::move(groups));
}

void MeshBuilder::add_element(int shape, std::span<const Node> nodes, Label label, Index tag, Index place) {
  given_[shape].push_back({tag, place, std::ssize(nodes_), static_cast<int>(nodes.size()), label});
  nodes_.insert(nodes_.end(), nodes.begin(), nodes.end());
  mesh_.dimension = std::max(mesh_.dimension, shape_at(shape).dimension);
}

void MeshBuilder::add_element(const Shape& solid, std::span<const Node> nodes, Label label, Index tag,
                              Index place) {
  prisms_and_pyramids_.push_back(
      {{tag, place, std::ssize(nodes_), static_cast<int>(nodes.size()), label}, &solid});
  nodes_.insert(nodes_.end(), nodes.begin(), nodes.end());
  mesh_.dimension = 3;
}

/// Hexahedra and quadrilaterals have to follow, as their faces meet those of the prisms and pyramids.
void MeshBuilder::cut_into_simplices() {
  for (const auto& [element, shape] : prisms_and_pyramids_) cut(element, *shape);
  for (const int shape : {shape_index(2, 4), shape_index(3, 8)}) {
    for (const Given& element : std::exchange(given_[shape], {})) cut(element, shape_at(shape));
  }
}

void MeshBuilder::cut(const Given& element, const Shape& shape) {
  std::vector<Node> own(nodes_.begin() + element.first, nodes_.begin() + element.first + element.count);
  const bool is_curved = element.count > shape.corners;
  if (is_curved) {
    const std::vector<Point> curve = curve_of(element, shape, 2);
    while (own.size() < curve.size()) own.push_back(add_node(curve[own.size()]));
  }
  const int index = shape_index(shape.dimension, shape.dimension + 1);
  int upright = 0;
  const std::vector<std::vector<int>> pieces = simplices_of(shape, own);
  for (const std::vector<int>& piece : pieces) {
    std::vector<Node> nodes;
    for (const int a : std::span(piece).first(shape_at(index).node_count(is_curved ? 2 : 1)))
      nodes.push_back(own[a]);
    const auto edge = [&](int corner) { return mesh_.points[nodes[corner]] - mesh_.points[nodes[0]]; };
    if (shape.dimension == 3 && determinant({edge(1), edge(2), edge(3)}) > 0) ++upright;
    add_element(index, nodes, element.label, element.tag, element.place);
  }
  if (upright > 0 && upright < std::ssize(pieces))
    refuse(element, shape, "is degenerate, or so twisted that the tetrahedra which it is cut into overlap");
}

void MeshBuilder::refuse(const Given& element, const Shape& shape, std::string_view fault) const {
  throw FileError(
      fmt::format("{}: element {}, a {}, {}", place_text_(element.place), element.tag, shape.name, fault));
}

/// Format 2.2 lists an element once for each of its groups.
void MeshBuilder::merge_repeats(int shape) {
  std::vector<Given>& elements = given_[shape];
  std::vector<std::pair<std::array<Node, 8>, std::size_t>> keys(elements.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::ranges::copy(corners(elements[i], shape), keys[i].first.begin());
    std::ranges::sort(keys[i].first);
    keys[i].second = i;
  }
  std::ranges::sort(keys);
  for (std::size_t k = keys.size(); k-- > 1;) {
    if (keys[k].first != keys[k - 1].first) continue;
    Given& first = elements[keys[k - 1].second];
    std::vector<int> groups = mesh_.groups_of_label[first.label];
    std::ranges::copy(mesh_.groups_of_label[elements[keys[k].second].label], std::back_inserter(groups));
    first.label = label_of(std::move(groups));
    elements[keys[k].second].count = 0;
  }
  std::erase_if(elements, [](const Given& element) { return element.count == 0; });
}

/// A node that is missing lies where the serendipity functions put it.
std::vector<Point> MeshBuilder::curve_of(const Given& element, const Shape& shape, int order) const {
  std::vector<Point> curve(shape.node_count(order));
  for (int a = 0; a < std::ssize(curve); ++a) {
    const std::string_view amid = shape.nodes[a];
    if (a < element.count) curve[a] = mesh_.points[nodes_[element.first + a]];
    for (int b = 0; a >= element.count && b < a; ++b) {
      if (shape.nodes[b].size() > 2 || !std::ranges::includes(amid, shape.nodes[b])) continue;
      const double weight = amid.size() == 2 ? 0.5 : (b < shape.corners ? -0.25 : 2 / double(amid.size()));
      curve[a] = curve[a] + weight * curve[b];
    }
  }
  return curve;
}

void MeshBuilder::take_cells(int index) {
  Block& block = mesh_.blocks[index];
  const Shape& shape = *block.shape;
  const std::vector<Basis> bases =
      Quadrature(shape, mesh_.given_order, mesh_.given_order + (shape.is_simplex() ? 0 : 1)).bases;
  std::vector<int> mirrored(shape.nodes.size());
  for (int a = 0; a < std::ssize(mirrored); ++a)
    mirrored[a] = shape.node_at({shape.position(a)[1], shape.position(a)[0], shape.position(a)[2]});

  for (const Given& element : given_[index]) {
    const std::vector<Point> curve = curve_of(element, shape, mesh_.given_order);
    const std::span<const Node> own = corners(element, index);
    if (std::ranges::any_of(own, [&](Node node) { return std::ranges::count(own, node) > 1; }))
      refuse(element, shape, "is degenerate: it has one node twice");
    const std::optional<bool> upright = is_upright(bases, curve);
    if (!upright) refuse(element, shape, "is degenerate: it is flat, or folds over");
    for (int a = 0; a < std::ssize(curve); ++a) {
      const int given = *upright ? a : mirrored[a];
      if (a < shape.corners) block.nodes.push_back(own[given]);
      if (mesh_.given_order == 1) continue;
      block.curves.push_back(curve[given]);
      block.curve_tags.push_back(given < element.count ? mesh_.tags[nodes_[element.first + given]] : 0);
    }
    block.labels.push_back(element.label);
  }
}

void MeshBuilder::take_parts_of_cells(int shape, const CellsAtNodes& cells) {
  Block& block = mesh_.blocks[shape];
  for (const Given& element : given_[shape]) {
    const std::span<const Node> own = corners(element, shape);
    if (element.label == no_groups ||
        std::ranges::any_of(own, [&](Node node) { return cells.holding({&node, 1}).first == 0; }))
      continue;
    if (cells.holding(own).first == 0) refuse(element, shape_at(shape), "is no side or edge of any cell");
    block.nodes.insert(block.nodes.end(), own.begin(), own.end());
    block.labels.push_back(element.label);
  }
}

void MeshBuilder::add_outer_boundary(const CellsAtNodes& cells) {
  std::vector<Node> side;
  for (const Block& block : mesh_.cells()) {
    for (Index cell = 0; cell < block.size(); ++cell) {
      for (const std::string_view digits : block.shape->sides) {
        side.clear();
        for (const char digit : digits) side.push_back(block[cell][digit - '0']);
        if (cells.holding(side).first > 1) continue;
        Block& sides = mesh_.blocks[shape_index(mesh_.dimension - 1, static_cast<int>(side.size()))];
        sides.nodes.insert(sides.nodes.end(), side.begin(), side.end());
        sides.labels.push_back(outer_boundary);
      }
    }
  }
}

/// Neighbours get nearby numbers, which refinement keeps. Nodes that no cell has are dropped.
void MeshBuilder::reorder() {
  const Context host(Backend::generic);
  const Index count = std::ssize(mesh_.points);
  std::vector<Elements> cells;
  for (const Block& block : mesh_.cells()) cells.emplace_back(host, count, block.width(), block.nodes);
  const auto graph = SparseMatrixCSR<float>::from_elements(cells);
  DenseVector<double> order(host, count);
  std::iota(order.span().begin(), order.span().end(), 0.0);
  order.permute(reverse_cuthill_mckee(graph));
  std::vector<Node> kept(order.span().begin(), order.span().end());
  std::erase_if(kept,
                [offsets = graph.row_offsets()](Node node) { return offsets[node] == offsets[node + 1]; });
  mesh_.renumber(kept);

  for (Block& block : mesh_.blocks) {
    std::vector<Index> elements(block.size());
    std::iota(elements.begin(), elements.end(), 0);
    std::ranges::stable_sort(elements, {}, [&](Index element) { return std::ranges::min(block[element]); });
    block = block.select(elements);
  }
}

Mesh MeshBuilder::finish(const std::function<std::string(Index)>& place_text) && {
  place_text_ = place_text;
  if (mesh_.dimension < 2)
    throw FileError(
        fmt::format("{}: there are no triangles, quadrilaterals, tetrahedra or hexahedra; if there are "
                    "physical groups, Gmsh saves only their elements",
                    mesh_.name));
  if (!prisms_and_pyramids_.empty()) cut_into_simplices();
  const int first_cells = shape_index(mesh_.dimension, mesh_.dimension + 1);
  for (int shape = 0; shape < shape_count; ++shape) {
    merge_repeats(shape);
    if (shape >= first_cells &&
        std::ranges::any_of(given_[shape], [&](const Given& e) { return e.count > shape_at(shape).corners; }))
      mesh_.given_order = 2;
  }
  take_cells(first_cells);
  take_cells(first_cells + 1);
  const CellsAtNodes cells(mesh_);
  for (int shape = 0; shape < first_cells; ++shape) take_parts_of_cells(shape, cells);
  add_outer_boundary(cells);
  reorder();
  return std::move(mesh_);
}

}  // namespace lafem::fem
