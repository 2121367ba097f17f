#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/ordering.hpp>

#include <algorithm>

namespace lafem::detail::arch {
namespace {

/// Breadth-first searches, each of which appends one component to the order.
class Search {
 public:
  explicit Search(const CsrView& graph) : graph_(graph), seen_(graph.rows) { order_.reserve(graph.rows); }

  bool has_seen(Index node) const { return seen_[node]; }
  std::vector<Column> take_order() { return std::move(order_); }

  /// Searches from a node about as far from the others as any (George and Liu, 1979).
  void add_component(Column start) {
    constexpr int most_tries = 5;
    const std::size_t first = order_.size();
    Levels levels = spread(start);
    for (int tries = 1; tries < most_tries; ++tries) {
      start = *std::min_element(order_.data() + levels.last, order_.data() + order_.size(), by_degree());
      for (; order_.size() > first; order_.pop_back()) seen_[order_.back()] = false;
      const Index depth = levels.count;
      levels = spread(start);
      if (levels.count <= depth) return;
    }
  }

 private:
  struct Levels {
    Index count = 0;
    std::size_t last = 0;  ///< where the last begins
  };

  struct ByDegree {
    const CsrView& graph;
    bool operator()(Column a, Column b) const {
      return std::pair(graph.length(a), a) < std::pair(graph.length(b), b);
    }
  };
  ByDegree by_degree() const { return {graph_}; }

  Levels spread(Column start) {
    constexpr std::size_t ahead = 8;
    Levels levels;
    std::size_t next = order_.size();
    order_.push_back(start);
    seen_[start] = true;
    for (; next < order_.size(); ++levels.count) {
      levels.last = next;
      for (const std::size_t end = order_.size(); next < end; ++next) {
        if (next + ahead < end) __builtin_prefetch(graph_.indices + graph_.offsets[order_[next + ahead]]);
        const std::size_t children = order_.size();
        for (Index k = graph_.offsets[order_[next]]; k < graph_.offsets[order_[next] + 1]; ++k) {
          if (!seen_[graph_.indices[k]]) order_.push_back(graph_.indices[k]);
          seen_[graph_.indices[k]] = true;
        }
        std::sort(order_.data() + children, order_.data() + order_.size(), by_degree());
      }
    }
    return levels;
  }

  CsrView graph_;
  std::vector<bool> seen_;
  std::vector<Column> order_;
};

}  // namespace

std::vector<Column> reverse_cuthill_mckee(const CsrStorage& a) {
  CsrStorage graph = united_pattern(a, Expansion{a}.transposed().pattern);
  if (graph.context.backend() != Backend::generic) graph = graph.with_pattern(Context(Backend::generic));
  Search search(graph.view());
  for (Column node = 0; node < a.rows; ++node) {
    if (!search.has_seen(node)) search.add_component(node);
  }
  std::vector<Column> order = search.take_order();
  std::ranges::reverse(order);
  return order;
}

}  // namespace lafem::detail::arch
