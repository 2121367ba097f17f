#include "large_vector.hpp"
#include "refine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace lafem::fem {
namespace {

/// An edge, a face or the inside of a hexahedron: its lowest corner, and as many others as tell it from the
/// rest.
struct Entity {
  using Others = std::array<Node, 3>;
  static constexpr Node inside = -2;

  Entity(std::span<const Node> element, std::string_view digits) {
    if (digits.size() == 2) {
      std::tie(lowest, others[0]) = std::minmax(element[digits[0] - '0'], element[digits[1] - '0']);
      return;
    }
    std::array<Node, 8> corners{};
    corners.fill(INT32_MAX);
    std::ranges::transform(digits, corners.begin(), [&](char digit) { return element[digit - '0']; });
    const int opposite = static_cast<int>(std::ranges::min_element(corners) - corners.begin()) ^ 6;
    const Node far = corners[opposite];
    std::ranges::sort(corners);
    lowest = corners[0];
    others = digits.size() == 4 ? Others{corners[1], corners[2], corners[3]} : Others{far, inside, inside};
  }

  static int corner_count(const Others& others) { return others[1] == inside ? 8 : (others[1] < 0 ? 2 : 4); }

  Node lowest = 0;
  Others others{-1, -1, -1};
};

/// The cells' entities, by their lowest corner.
class Entities {
 public:
  explicit Entities(const Mesh& mesh) : offsets_(mesh.points.size() + 2), numbers_(mesh.points.size() + 1) {
    const auto each = [&](const auto& visit) {
      for (const Block& block : mesh.cells()) {
#pragma omp parallel for
        for (Index cell = 0; cell < block.size(); ++cell) {
          for (const std::string_view digits : std::span(block.shape->nodes).subspan(block.width()))
            visit(Entity(block[cell], digits));
        }
      }
    };
    const auto count_up = [&](Index place) {
      return std::atomic_ref(offsets_[place]).fetch_add(1, std::memory_order_relaxed);
    };
    each([&](const Entity& entity) { count_up(entity.lowest + 2); });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    others_ = large_vector<Entity::Others>(offsets_.back());
    each([&](const Entity& entity) { others_[count_up(entity.lowest + 1)] = entity.others; });

#pragma omp parallel for schedule(dynamic, 1024)
    for (Index node = 0; node < std::ssize(mesh.points); ++node) {
      const auto first = others_.begin() + offsets_[node];
      std::sort(first, others_.begin() + offsets_[node + 1]);
      numbers_[node + 1] = 1 + (std::unique(first, others_.begin() + offsets_[node + 1]) - first);
    }
    std::partial_sum(numbers_.begin(), numbers_.end(), numbers_.begin());
    if (numbers_.back() > INT32_MAX)
      throw ResourceError(fmt::format("{} nodes are too many for one rank", numbers_.back()));
  }

  Index node_count() const { return numbers_.back(); }

  std::span<const Entity::Others> at(Node node) const {
    return std::span(others_).subspan(offsets_[node], numbers_[node + 1] - numbers_[node] - 1);
  }

  /// The new number of the node amid these corners; -1 if no cell has one there.
  Node number(std::span<const Node> element, std::string_view digits) const {
    if (digits.size() == 1) return static_cast<Node>(numbers_[element[digits[0] - '0']]);
    const Entity entity(element, digits);
    const auto known = at(entity.lowest);
    const auto found = std::ranges::lower_bound(known, entity.others);
    return found != known.end() && *found == entity.others
               ? static_cast<Node>(numbers_[entity.lowest] + 1 + (found - known.begin()))
               : -1;
  }

 private:
  std::vector<Index> offsets_;
  std::vector<Index> numbers_;
  std::vector<Entity::Others> others_;
};

std::vector<Node> raised_nodes(const Block& block, const Entities& entities) {
  const Index width = block.shape->node_count(2);
  std::vector<Node> nodes = large_vector<Node>(block.size() * width);
#pragma omp parallel for
  for (Index element = 0; element < block.size(); ++element) {
    for (Index a = 0; a < width; ++a)
      nodes[element * width + a] = entities.number(block[element], block.shape->nodes[a]);
  }
  return nodes;
}

/// For each of `count` nodes, its first place in the list; the list's size if it has none.
std::vector<Index> first_places(std::span<const Node> list, Index count) {
  std::vector<Index> places = large_vector<Index>(count, std::ssize(list));
#pragma omp parallel for
  for (Index k = 0; k < std::ssize(list); ++k) {
    const std::atomic_ref place(places[list[k]]);
    for (Index seen = place.load(); k < seen && !place.compare_exchange_weak(seen, k);) {
    }
  }
  return places;
}

/// The first cell that has a node gives its parents and its position.
void place_nodes(const Block& block, std::span<const Node> raised, std::span<const Point> before,
                 Parents& parents, std::vector<Point>& points) {
  if (raised.empty()) return;
  const Index width = block.shape->node_count(2);
  const std::vector<Index> places = first_places(raised, std::ssize(points));
#pragma omp parallel for
  for (Index node = 0; node < std::ssize(points); ++node) {
    const Index k = places[node];
    Node* parent = &parents.nodes[parents.offsets[node]];
    if (k == std::ssize(raised) || *parent >= 0) continue;
    const std::string_view digits = block.shape->nodes[k % width];
    Point sum{};
    for (const char digit : digits) sum = sum + before[*parent++ = block[k / width][digit - '0']];
    points[node] = block.curves.empty() ? 1 / double(digits.size()) * sum : block.curves[k];
  }
}

/// The old nodes keep their tags, and the new ones on curved cells have the file's.
void carry_tags(Mesh& mesh, const Parents& parents) {
  std::vector<Index> tags = large_vector<Index>(std::ssize(mesh.points));
  for (const Block& block : mesh.cells()) {
    for (Index k = 0; k < std::ssize(block.curve_tags); ++k) {
      if (block.curve_tags[k] != 0) tags[block.nodes[k]] = block.curve_tags[k];
    }
  }
  for (Index node = 0; node < std::ssize(tags); ++node) {
    if (parents[node].size() == 1 && parents[node][0] >= 0) tags[node] = mesh.tags[parents[node][0]];
  }
  mesh.tags = std::move(tags);
}

}  // namespace

Parents raise_order(Mesh& mesh) {
  const Entities entities(mesh);
  Parents parents{{0}, {}};
  parents.offsets.reserve(entities.node_count() + 1);
  for (Node node = 0; node < std::ssize(mesh.points); ++node) {
    parents.offsets.push_back(parents.offsets.back() + 1);
    for (const Entity::Others& others : entities.at(node))
      parents.offsets.push_back(parents.offsets.back() + Entity::corner_count(others));
  }
  parents.nodes = large_vector<Node>(parents.offsets.back(), -1);

  std::vector<Point> points = large_vector<Point>(std::ssize(parents.offsets) - 1);
  for (Block& block : mesh.blocks) {
    std::vector<Node> raised = raised_nodes(block, entities);
    if (block.shape->dimension < mesh.dimension && std::ranges::count(raised, -1) > 0)
      throw FileError(fmt::format("{}: a {} of a group cuts across a cell", mesh.name, block.shape->name));
    if (block.shape->dimension == mesh.dimension) place_nodes(block, raised, mesh.points, parents, points);

    block.nodes = std::move(raised);
    block.order = 2;
  }
  mesh.points = std::move(points);
  if (mesh.has_tags) carry_tags(mesh, parents);
  return parents;
}

}  // namespace lafem::fem
