// The graphs that orderings work on, on the host.
#pragma once

#include <lafem/arch/sparse/csr_view.hpp>

#include <memory>
#include <span>
#include <vector>

namespace lafem::detail::ordering {

using Vertex = Column;

/// An undirected graph without loops, which lists each edge at both of its ends. A vertex may stand for
/// several unknowns and an edge for several couplings, and their weights count those.
class Graph {
 public:
  struct Edge {
    Vertex to;
    float weight;
  };

  Graph() = default;

  /// Without vertices, but with room for so many.
  Graph(Index most_vertices, Index most_edges);

  Vertex size() const { return static_cast<Vertex>(weights_.size()); }
  Index edge_count() const { return offsets_.back(); }
  Index total_weight() const { return total_weight_; }
  Column weight(Vertex v) const { return weights_[v]; }
  std::span<const Edge> edges(Vertex v) const {
    return {edges_.get() + offsets_[v], edges_.get() + offsets_[v + 1]};
  }

  /// To add a vertex, write its edges to next_edges() and then call add_vertex().
  Edge* next_edges() { return edges_.get() + edge_count(); }
  void add_vertex(Column weight, Index degree) {
    weights_.push_back(weight);
    offsets_.push_back(edge_count() + degree);
    total_weight_ += weight;
  }

 private:
  std::vector<Column> weights_;
  std::vector<Index> offsets_{0};
  std::unique_ptr<Edge[]> edges_;  // NOLINT(*-avoid-c-arrays): a vector would clear what is never used
  Index total_weight_ = 0;
};

/// A graph whose vertices are groups of other vertices, or of unknowns.
struct Quotient {
  Graph graph;
  std::vector<Vertex> group_of;
};

/// The pattern of a square matrix, with the columns of a row in any order.
struct Pattern {
  Index rows;
  RowOffsets offsets;
  const Column* indices;

  std::span<const Column> row(Index i) const { return {indices + offsets[i], indices + offsets[i + 1]}; }
};

/// The graph of A + A^T, in which unknowns with the same couplings, such as those of a node, are one vertex
/// (Ashcraft, 1995). Vertices are numbered breadth first, so that neighbours are close in memory. An unknown
/// that is coupled to a large part of all others has the group -1.
Quotient graph_of(const Pattern& pattern);

/// Joins vertices in pairs along heavy edges, up to this weight of a pair.
Quotient coarsened(const Graph& graph, Index heaviest_pair);

/// The graph of these vertices. `place_of` has their places in that list, and -1 for their other neighbours.
Graph subgraph(const Graph& graph, std::span<const Vertex> vertices, std::span<const Vertex> place_of);

}  // namespace lafem::detail::ordering
