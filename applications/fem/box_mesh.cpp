#include "box_mesh.hpp"
#include "mesh_builder.hpp"

#include <algorithm>

namespace lafem::fem {
namespace {

using Place = std::array<int, 3>;

/// The corners of the pieces of a unit square or cube that spans these axes. Simplices walk along the axes in
/// each order.
std::vector<std::vector<Place>> pieces(std::vector<int> axes, bool simplices) {
  std::vector<std::vector<Place>> all;
  if (!simplices) {
    const Shape& cube = shape_at(shape_index(static_cast<int>(axes.size()), 0));
    all.emplace_back(cube.corners);
    for (int c = 0; c < cube.corners; ++c) {
      for (std::size_t d = 0; d < axes.size(); ++d)
        all[0][c][axes[d]] = static_cast<int>(cube.position(c)[d]);
    }
    return all;
  }
  do {
    std::vector<Place>& walk = all.emplace_back(1);
    for (const int axis : axes) ++walk.emplace_back(Place(walk.back()))[axis];
  } while (std::ranges::next_permutation(axes).found);
  return all;
}

}  // namespace

Mesh box_mesh(const Point& sides, const Place& cells, bool tetrahedra) {
  MeshBuilder builder("the built-in mesh");
  const auto each_place = [](const Place& first, const Place& end, const auto& visit) {
    for (int z = first[2]; z < end[2]; ++z) {
      for (int y = first[1]; y < end[1]; ++y) {
        for (int x = first[0]; x < end[0]; ++x) visit(Place{x, y, z});
      }
    }
  };
  each_place({}, {cells[0] + 1, cells[1] + 1, cells[2] + 1}, [&](const Place& p) {
    builder.add_node({sides[0] * p[0] / cells[0], sides[1] * p[1] / cells[1], sides[2] * p[2] / cells[2]});
  });

  const std::array names{"left", "right", "front", "back", "bottom", "top", "domain"};
  for (int number = 1; number <= std::ssize(names); ++number) {
    const int across = (number - 1) / 2;  // 3 for the domain
    std::vector<int> axes{0, 1, 2};
    std::erase(axes, across);
    Place first{};
    Place end = cells;
    if (across < 3) end[across] = 1 + (first[across] = number % 2 == 0 ? cells[across] : 0);
    const auto dimension = static_cast<int>(axes.size());
    builder.name_group(dimension, number, names[number - 1]);
    const Label label = builder.label(dimension, {&number, 1});
    each_place(first, end, [&, all = pieces(axes, tetrahedra)](const Place& p) {
      for (const std::vector<Place>& piece : all) {
        std::vector<Node> nodes(piece.size());
        std::ranges::transform(piece, nodes.begin(), [&](const Place& c) {
          return p[0] + c[0] + (cells[0] + 1) * (p[1] + c[1] + (cells[1] + 1) * (p[2] + c[2]));
        });
        builder.add_element(shape_index(dimension, static_cast<int>(nodes.size())), nodes, label, 0, 0);
      }
    });
  }
  return std::move(builder).finish([](Index /*place*/) { return "the built-in mesh"; });
}

}  // namespace lafem::fem
