#include <lafem/precond/ordering/minimum_degree.hpp>
#include <lafem/precond/ordering/nested_dissection.hpp>
#include <lafem/precond/ordering/separator.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lafem::detail::ordering {
namespace {

/// Minimum degree orders a piece of so many vertices about as well as further separators would, and sooner.
constexpr Index leaf_size = 200;

using Piece = Dissection::Piece;

/// Then a factorisation spends its time on small fronts whatever the ordering, and minimum degree is found
/// sooner. That was measured on plane meshes with separators of 450 to 760 unknowns; from 970 on, and in
/// small solids, dissection won.
bool has_small_separators(const Graph& graph) {
  const auto separator = double(rough_separator_weight(graph));
  return separator < 850 && std::pow(separator, 3) <= 6000 * double(graph.total_weight());
}

/// Orders the vertices of a graph, one generation of pieces after the other.
class Dissector {
 public:
  explicit Dissector(const Graph& whole) : whole_(whole) {
    result.order.resize(whole.size());
    std::iota(result.order.begin(), result.order.end(), 0);
    result.pieces = {{0, 0, whole.size()}};
    std::vector<Graph> graphs(1);
    for (Index first = 0; !graphs.empty();) {
      std::vector<Halves> halves(graphs.size());
      parallel_for(std::ssize(graphs), graphs.size() > 1 ? Schedule::dynamic : Schedule::serial,
                   [&](Index k) {
                     const Graph own = std::move(graphs[k]);
                     halves[k] = divide(result.pieces[first + k], first == 0 ? whole : own);
                   });
      graphs.clear();
      for (Halves& each : halves) add_pieces(first++, each, graphs);
    }
  }

  Dissection result;

 private:
  struct Halves {
    std::array<Column, 2> sizes{};
    std::array<Graph, 2> graphs;  ///< empty for a half that is small enough to stay whole
  };

  /// Rearranges the piece's run of the order, in which the graph has its vertices.
  Halves divide(const Piece& piece, const Graph& graph) {
    const std::span<Vertex> run(result.order.data() + piece.begin, piece.end - piece.begin);
    if (std::ssize(run) <= leaf_size) {
      sort_by_minimum_degree(whole_, run);
      return {};
    }
    const std::vector<Side> sides = find_separator(graph);
    std::array<std::vector<Vertex>, 3> members;
    std::vector<Vertex> place_of(graph.size(), -1);
    for (Vertex v = 0; v < graph.size(); ++v) {
      if (sides[v] != middle) place_of[v] = static_cast<Vertex>(members[sides[v]].size());
      members[sides[v]].push_back(v);
    }
    if (members[left].size() == run.size() || members[right].size() == run.size()) return {};

    const std::vector<Vertex> before(run.begin(), run.end());
    auto next = run.begin();
    for (const std::vector<Vertex>& side : members)
      next = std::ranges::transform(side, next, [&](Vertex v) { return before[v]; }).out;
    Halves halves;
    for (const Side side : {left, right}) {
      halves.sizes[side] = static_cast<Column>(members[side].size());
      if (halves.sizes[side] > leaf_size) halves.graphs[side] = subgraph(graph, members[side], place_of);
    }
    return halves;
  }

  void add_pieces(Index parent, Halves& halves, std::vector<Graph>& graphs) {
    std::vector<Piece>& pieces = result.pieces;
    if (halves.sizes[left] + halves.sizes[right] == 0) return;
    pieces[parent].left_half = static_cast<Column>(pieces.size());
    for (const Side side : {left, right}) {
      const Column begin = pieces[parent].separator;
      pieces[parent].separator += halves.sizes[side];
      pieces.push_back({begin, begin, begin + halves.sizes[side]});
      graphs.push_back(std::move(halves.graphs[side]));
    }
  }

  const Graph& whole_;
};

}  // namespace

double Dissection::flops() const {
  double cubes = 0;
  for (const Piece& piece : pieces)
    cubes += piece.left_half >= 0 ? std::pow(piece.end - piece.separator, 3) : 0;
  return 5 * cubes;
}

Dissection dissect(const Pattern& pattern, bool insist) {
  const auto [graph, group_of] = graph_of(pattern);
  if (!insist && has_small_separators(graph)) return {};
  const Dissection of_vertices = Dissector(graph).result;

  // From vertices to their unknowns. Dense rows go last, into the first separator.
  std::vector<Column> starts{0};
  std::vector<Column> next_of(graph.size());
  for (const Vertex v : of_vertices.order) starts.push_back((next_of[v] = starts.back()) + graph.weight(v));
  Dissection result{std::vector<Column>(pattern.rows), of_vertices.pieces};
  for (Column i = 0, next_dense = starts.back(); i < pattern.rows; ++i)
    result.order[group_of[i] >= 0 ? next_of[group_of[i]]++ : next_dense++] = i;
  for (Piece& piece : result.pieces)
    piece = {starts[piece.begin], starts[piece.separator], starts[piece.end], piece.left_half};
  result.pieces[0].end = static_cast<Column>(pattern.rows);
  return result;
}

Levels by_levels(const Dissection& dissection, int levels) {
  // Node k has the children 2 k and 2 k + 1. A piece that is not divided sinks to a leaf, beside empty ones.
  const Index leaves = Index{1} << (levels - 1);
  std::vector<Piece> nodes(2 * leaves, {0, 0, 0});
  nodes[1] = dissection.pieces[0];
  for (Index k = 1; k < leaves; ++k) {
    if (const Column half = nodes[k].left_half; half >= 0)
      std::copy_n(&dissection.pieces[half], 2, &nodes[2 * k]);
    else std::swap(nodes[k], nodes[2 * k]);
  }
  Levels tree;
  for (Index width = leaves; width > 0; width /= 2) {
    for (const Piece& node : std::span(nodes).subspan(width, width)) {
      const Column begin = width == leaves ? node.begin : node.separator;
      tree.sizes.push_back(node.end - begin);
      tree.order.insert(tree.order.end(), dissection.order.begin() + begin,
                        dissection.order.begin() + node.end);
    }
  }
  return tree;
}

}  // namespace lafem::detail::ordering
