#include "mesh.hpp"

#include <algorithm>
#include <numeric>

namespace lafem::fem {

Block Block::select(std::span<const Index> elements) const {
  Block part{shape, order};
  for (const Index element : elements) {
    std::ranges::copy((*this)[element], std::back_inserter(part.nodes));
    if (!curves.empty()) std::ranges::copy(curve(element), std::back_inserter(part.curves));
    if (!curve_tags.empty())
      std::copy_n(&curve_tags[element * shape->nodes.size()], shape->nodes.size(),
                  std::back_inserter(part.curve_tags));
    part.labels.push_back(labels[element]);
  }
  return part;
}

Mesh::Mesh() {
  for (int i = 0; i < shape_count; ++i) blocks[i].shape = &shape_at(i);
}

void Mesh::renumber(std::span<const Node> kept) {
  std::vector<Node> numbers(points.size());
  const std::vector<Point> before = std::exchange(points, {});
  const std::vector<Index> tags_before = std::exchange(tags, {});
  for (const Node node : kept) {
    numbers[node] = static_cast<Node>(points.size());
    points.push_back(before[node]);
    if (has_tags) tags.push_back(tags_before[node]);
  }
  for (Block& block : blocks) {
    for (Node& node : block.nodes) node = numbers[node];
  }
}

CellsAtNodes::CellsAtNodes(const Mesh& mesh) : mesh_(mesh), offsets_(mesh.points.size() + 2) {
  for (const Block& block : mesh.cells()) {
    for (const Node node : block.nodes) ++offsets_[node + 2];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  cells_.resize(offsets_.back());
  for (Index first = 0; const Block& block : mesh.cells()) {
    for (Index k = 0; k < std::ssize(block.nodes); ++k)
      cells_[offsets_[block.nodes[k] + 1]++] = first + k / block.width();
    first += block.size();
  }
}

std::pair<int, Index> CellsAtNodes::holding(std::span<const Node> corners) const {
  const Node rarest =
      std::ranges::min(corners, {}, [&](Node node) { return offsets_[node + 1] - offsets_[node]; });
  const std::span<const Block> blocks = mesh_.cells();
  std::pair<int, Index> found{0, -1};
  for (Index k = offsets_[rarest]; k < offsets_[rarest + 1]; ++k) {
    const std::span<const Node> own =
        cells_[k] < blocks[0].size() ? blocks[0][cells_[k]] : blocks[1][cells_[k] - blocks[0].size()];
    if (std::ranges::all_of(corners, [&](Node node) { return std::ranges::find(own, node) != own.end(); }))
      found = {found.first + 1, found.first == 0 ? cells_[k] : found.second};
  }
  return found;
}

}  // namespace lafem::fem
