#include "bodies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace lafem::fem {
namespace {

/// Sets of nodes that can be joined. Each goes by its lowest node.
class NodeSets {
 public:
  explicit NodeSets(std::size_t nodes) : parents_(nodes) { std::iota(parents_.begin(), parents_.end(), 0); }

  Node of(Node node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  void join(Node a, Node b) {
    const auto [low, high] = std::minmax({of(a), of(b)});
    parents_[high] = low;
  }

 private:
  std::vector<Node> parents_;
};

/// Of the first cell with a wanted body in whose box lies one of the nodes: that body and that node.
template <class Wanted>
std::optional<std::pair<int, Node>> find_contact(const Mesh& mesh, std::vector<Node> nodes,
                                                 const Wanted& is_wanted) {
  const auto x_of = [&](Node node) { return mesh.points[node][0]; };
  std::ranges::sort(nodes, {}, x_of);
  for (const Block& block : mesh.cells()) {
    for (Index cell = 0; cell < block.size(); ++cell) {
      const int body = mesh.body_of_label[block.labels[cell]];
      if (!is_wanted(body)) continue;
      Box box;
      for (const Node node : block[cell]) box.include(mesh.points[node]);
      box = box.widened();
      for (auto node = std::ranges::lower_bound(nodes, box.low[0], {}, x_of);
           node != nodes.end() && x_of(*node) <= box.high[0]; ++node) {
        if (box.holds(mesh.points[*node])) return std::pair(body, *node);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void find_bodies(Mesh& mesh) {
  NodeSets sets(mesh.points.size());
  for (const Block& block : mesh.cells()) {
    for (Index cell = 0; cell < block.size(); ++cell) {
      for (const Node node : block[cell].subspan(1)) sets.join(block[cell][0], node);
    }
  }

  mesh.bodies.clear();
  mesh.body_of_label.assign(mesh.groups_of_label.size(), 0);
  std::vector<int> body_of_set(mesh.points.size(), -1);
  std::map<std::pair<int, Label>, Label> own_labels;
  for (Block& block : mesh.blocks) {
    for (Index cell = 0; block.shape->dimension == mesh.dimension && cell < block.size(); ++cell) {
      Label& label = block.labels[cell];
      int& body = body_of_set[sets.of(block[cell][0])];
      if (body < 0) {
        body = static_cast<int>(mesh.bodies.size());
        mesh.bodies.push_back({{}, label});
      }
      for (const Node node : block[cell]) mesh.bodies[body].box.include(mesh.points[node]);
      if (body == 0) continue;
      const auto [own, is_new] =
          own_labels.try_emplace({body, label}, static_cast<Label>(mesh.groups_of_label.size()));
      if (is_new) {
        mesh.groups_of_label.push_back(std::vector(mesh.groups_of_label[label]));
        mesh.body_of_label.push_back(body);
      }
      label = own->second;
    }
  }
}

std::vector<int> bodies_at_nodes(const Mesh& mesh) {
  std::vector<int> bodies(mesh.points.size());
  for (const Block& block : mesh.cells()) {
    for (Index cell = 0; mesh.bodies.size() > 1 && cell < block.size(); ++cell) {
      for (const Node node : block[cell]) bodies[node] = mesh.body_of_label[block.labels[cell]];
    }
  }
  return bodies;
}

std::string name_of_body(const Mesh& mesh, int body) {
  if (mesh.bodies.size() == 1) return "the body";
  const std::vector<int>& groups = mesh.groups_of_label[mesh.bodies[body].label];
  const Point centre = mesh.bodies[body].box.centre();
  return fmt::format("body {} of {} ({}around ({:.3g}))", body + 1, mesh.bodies.size(),
                     groups.empty() ? "" : fmt::format("group {}, ", mesh.groups[groups[0]].text()),
                     fmt::join(std::span(centre).first(std::max(mesh.dimension, 2)), ", "));
}

int touched_body(const Space& space, int body) {
  const Mesh& mesh = space.mesh;
  if (mesh.bodies.size() == 1) return -1;
  const std::vector<int> bodies = bodies_at_nodes(mesh);
  const Box box = mesh.bodies[body].box.widened();
  std::vector<Node> own;
  std::vector<Node> near;
  for (Node node = 0; node < std::ssize(mesh.points); ++node) {
    if (box.holds(mesh.points[node])) (bodies[node] == body ? own : near).push_back(node);
  }
  int other = -1;
  if (const auto theirs = find_contact(mesh, own, [&](int of_cell) { return of_cell != body; }))
    other = theirs->first;
  else if (const auto ours = find_contact(mesh, near, [&](int of_cell) { return of_cell == body; }))
    other = bodies[ours->second];
  return static_cast<int>(space.comm.max(other));
}

}  // namespace lafem::fem
