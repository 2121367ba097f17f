#include "subdomain.hpp"

#include <algorithm>
#include <numeric>

namespace lafem::fem {
namespace {

std::vector<char> cells_of_part(const Mesh& mesh, int part, int parts) {
  std::vector<Point> centres;
  for (const Block& block : mesh.cells()) {
    for (Index cell = 0; cell < block.size(); ++cell) {
      Point& centre = centres.emplace_back();
      for (const Node node : block[cell]) centre = centre + 1.0 / block.width() * mesh.points[node];
    }
  }
  std::vector<Index> order(centres.size());
  std::iota(order.begin(), order.end(), 0);
  std::span<Index> cells(order);
  while (parts > 1 && !cells.empty()) {
    const auto along = [&](int d) {
      return [&, d](Index cell) { return std::pair(centres[cell][d], cell); };
    };
    const auto extent = [&](int d) {
      const auto [low, high] = std::ranges::minmax(cells, {}, along(d));
      return centres[high][d] - centres[low][d];
    };
    const int lower = parts / 2;
    const Index cut = std::ssize(cells) * lower / parts;
    std::ranges::nth_element(cells, cells.begin() + cut, {}, along(std::ranges::max({0, 1, 2}, {}, extent)));
    cells = part < lower ? cells.first(cut) : cells.subspan(cut);
    std::tie(part, parts) = part < lower ? std::pair(part, lower) : std::pair(part - lower, parts - lower);
  }
  std::vector<char> is_own(centres.size());
  for (const Index cell : cells) is_own[cell] = 1;
  return is_own;
}

}  // namespace

std::vector<Index> keep_part(Mesh& mesh, int part, int parts) {
  std::vector<Node> kept(mesh.points.size());
  std::iota(kept.begin(), kept.end(), 0);
  if (parts > 1) {
    const std::vector<char> is_own = cells_of_part(mesh, part, parts);
    const CellsAtNodes cells(mesh);
    std::vector<char> is_used(mesh.points.size());
    std::array<Block, shape_count> own;
    for (int shape = 0; shape < shape_count; ++shape) {
      const Block& block = mesh.blocks[shape];
      std::vector<Index> elements;
      for (Index element = 0; element < block.size(); ++element) {
        if (is_own[cells.holding(block[element]).second] != 0) elements.push_back(element);
      }
      own[shape] = block.select(elements);
      for (const Node node : own[shape].nodes) is_used[node] = 1;
    }
    mesh.blocks = std::move(own);
    std::erase_if(kept, [&](Node node) { return is_used[node] == 0; });
    mesh.renumber(kept);
  }
  return {kept.begin(), kept.end()};
}

}  // namespace lafem::fem
