#include <lafem/precond/ordering/gain_queue.hpp>
#include <lafem/precond/ordering/separator.hpp>
#include <lafem/util/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lafem::detail::ordering {
namespace {

// With these, the factors of finite-element matrices take about 7% more flops than by METIS's ordering.
// Halving or doubling any one of them changes that by less than 3%.

/// The share of the total weight that a side may have.
constexpr double heaviest_side = 0.6;

/// A graph is coarsened down to so many vertices, or until a step takes less than a tenth of them away.
constexpr int coarsest_size = 50;

/// The cuts that are grown on the coarsest graph.
constexpr int starts = 6;

/// Up to so many vertices, a single cut grown on the graph itself is nearly as good, in half the time.
constexpr Index few_vertices = 1500;

/// Coarsening takes a time for each edge, and saves a share of the flops, which go by the cube of the
/// separator. Below this ratio of the two, as in plane meshes, it costs more than it saves.
constexpr double cube_worth_an_edge = 100;

/// Cuts are refined side by side for as long as they have fewer vertices, together, than the finest graph
/// over this.
constexpr int cheap_share = 30;

/// A pass gives up after so many moves without a gain, or twice as many as the separator has vertices.
constexpr Index most_idle_moves = 200;
constexpr int most_passes = 4;

struct Cut {
  std::vector<Side> sides;
  std::vector<Vertex> separator;  ///< the vertices in the middle
  std::array<Index, 3> weights{};

  /// The separator's weight, with a surcharge for uneven sides: 4% if they are as 60 to 40.
  double cost() const {
    const double skew = double(weights[left] - weights[right]) / double(weights[left] + weights[right] + 1);
    return double(weights[middle] + 1) * (1 + skew * skew);
  }
};

/// Moves vertices out of the separator to one side, which pulls their neighbours on the other side into it.
/// The move that gains most comes first, and a pass goes back to the best state that it has seen (Fiduccia
/// and Mattheyses, 1982).
class Refiner {
 public:
  Refiner(const Graph& graph, Cut& cut) : graph_(graph), cut_(cut), queue_(graph.size()) {}

  void run() {
    Side to = cut_.weights[left] < cut_.weights[right] ? left : right;
    for (int pass = 0, failures = 0; pass < most_passes && failures < 2; ++pass, to = opposite(to))
      failures = improve_towards(to) ? 0 : failures + 1;
  }

 private:
  static Side opposite(Side side) { return side == left ? right : left; }

  bool improve_towards(Side to) {
    const Side from = opposite(to);
    queue_.clear();
    changes_.clear();
    for (const Vertex v : cut_.separator) {
      Column gain = graph_.weight(v);
      for (const auto& [u, weight] : graph_.edges(v)) gain -= cut_.sides[u] == from ? graph_.weight(u) : 0;
      queue_.push(v, gain);
    }
    const auto limit = static_cast<Index>(heaviest_side * double(graph_.total_weight()));
    const Index patience = smaller<Index>(most_idle_moves, 2 * std::ssize(cut_.separator));
    double best = cut_.cost();
    std::size_t best_changes = 0;
    for (Index idle = 0; idle <= patience && !queue_.empty(); ++idle) {
      const Vertex v = queue_.pop();
      if (cut_.weights[to] + graph_.weight(v) > limit) break;
      move(v, to);
      for (const auto& [u, weight] : graph_.edges(v)) {
        if (cut_.sides[u] == from) pull(u, from);
      }
      if (cut_.cost() >= best) continue;
      best = cut_.cost();
      best_changes = changes_.size();
      idle = 0;
    }
    keep_first(best_changes);
    return best_changes > 0;
  }

  void set_side(Vertex v, Side side) {
    cut_.weights[cut_.sides[v]] -= graph_.weight(v);
    cut_.weights[cut_.sides[v] = side] += graph_.weight(v);
  }

  void move(Vertex v, Side side) {
    changes_.emplace_back(v, cut_.sides[v]);
    set_side(v, side);
  }

  /// Takes a vertex into the separator, whose other vertices then no longer have to pull it.
  void pull(Vertex v, Side from) {
    move(v, middle);
    Column gain = graph_.weight(v);
    for (const auto& [u, weight] : graph_.edges(v)) {
      gain -= cut_.sides[u] == from ? graph_.weight(u) : 0;
      if (cut_.sides[u] == middle) queue_.raise(u, graph_.weight(v));
    }
    queue_.push(v, gain);
  }

  void keep_first(std::size_t count) {
    for (; changes_.size() > count; changes_.pop_back())
      set_side(changes_.back().first, changes_.back().second);
    for (const auto& [v, before] : changes_) {
      if (before != middle) cut_.separator.push_back(v);
    }
    std::erase_if(cut_.separator, [&](Vertex v) { return cut_.sides[v] != middle; });
  }

  const Graph& graph_;
  Cut& cut_;
  GainQueue queue_;
  std::vector<std::pair<Vertex, Side>> changes_;  // with the side before
};

/// The left side grows breadth first from a vertex until it is as heavy as the right, and its front is the
/// separator.
Cut grown_from(const Graph& graph, Vertex start) {
  Cut cut{std::vector(graph.size(), right), {}, {0, graph.total_weight(), 0}};
  std::vector<Vertex>& front = cut.separator;
  const auto reach = [&](Vertex v) {
    if (cut.sides[v] != right) return;
    cut.sides[v] = middle;
    cut.weights[right] -= graph.weight(v);
    front.push_back(v);
  };
  Index passed = 0;
  for (; cut.weights[left] < cut.weights[right]; ++passed) {
    for (; passed == std::ssize(front); start = (start + 1) % graph.size()) reach(start);
    cut.sides[front[passed]] = left;
    cut.weights[left] += graph.weight(front[passed]);
    for (const auto& [u, weight] : graph.edges(front[passed])) reach(u);
  }
  front.erase(front.begin(), front.begin() + passed);
  cut.weights[middle] = graph.total_weight() - cut.weights[left] - cut.weights[right];
  return cut;
}

Cut projected(const Cut& coarse, std::span<const Vertex> group_of) {
  Cut cut{std::vector<Side>(group_of.size()), {}, coarse.weights};
  for (Vertex v = 0; v < std::ssize(group_of); ++v) {
    cut.sides[v] = coarse.sides[group_of[v]];
    if (cut.sides[v] == middle) cut.separator.push_back(v);
  }
  return cut;
}

/// The cuts of a graph that are worth taking to the next finer one; the best comes first.
std::vector<Cut> cuts_of(const Graph& graph, Index finest_size) {
  std::vector<Cut> cuts;
  if (graph.size() > coarsest_size) {
    const Quotient coarse = coarsened(graph, 3 * graph.total_weight() / (2 * coarsest_size));
    if (coarse.graph.size() < 0.9 * graph.size()) {
      for (const Cut& cut : cuts_of(coarse.graph, finest_size))
        cuts.push_back(projected(cut, coarse.group_of));
    }
  }
  if (cuts.empty()) {
    for (int k = 0; k < starts; ++k)
      cuts.push_back(grown_from(graph, static_cast<Vertex>(random_bits(k) % graph.size())));
  }
  for (Cut& cut : cuts) Refiner(graph, cut).run();
  std::ranges::stable_sort(cuts, {}, &Cut::cost);
  cuts.resize(std::clamp<Index>(finest_size / cheap_share / graph.size(), 1, std::ssize(cuts)));
  return cuts;
}

/// The last vertex that a breadth-first search from the first reaches, which lies at an end of the graph.
Vertex far_vertex(const Graph& graph) {
  std::vector<Vertex> queue(graph.size() + 1);
  std::vector<char> is_reached(graph.size());
  is_reached[0] = 1;
  Index end = 1;
  for (Index next = 0; next < end; ++next) {
    for (const auto& [u, weight] : graph.edges(queue[next])) {  // with no branch
      queue[end] = u;
      end += 1 - std::exchange(is_reached[u], 1);
    }
  }
  return queue[end - 1];
}

Cut rough_cut(const Graph& graph) {
  if (graph.size() == 0) return {};
  Cut cut = grown_from(graph, far_vertex(graph));
  Refiner(graph, cut).run();
  return cut;
}

}  // namespace

std::vector<Side> find_separator(const Graph& graph) {
  Cut rough = rough_cut(graph);
  if (graph.size() <= few_vertices ||
      std::pow(double(rough.weights[middle]), 3) < cube_worth_an_edge * double(graph.edge_count()))
    return std::move(rough.sides);
  Cut multilevel = std::move(cuts_of(graph, graph.size())[0]);
  return std::move((multilevel.cost() <= rough.cost() ? multilevel : rough).sides);
}

Index rough_separator_weight(const Graph& graph) { return rough_cut(graph).weights[middle]; }

}  // namespace lafem::detail::ordering
