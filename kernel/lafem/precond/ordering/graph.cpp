#include <lafem/arch/sparse/row_prefetch.hpp>
#include <lafem/precond/ordering/graph.hpp>
#include <lafem/util/parallel.hpp>
#include <lafem/util/random.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lafem::detail::ordering {
namespace {

/// Rows for each task.
constexpr Index grain = 8192;

/// For each row, a sum of random numbers over its columns and itself. Two different sets of columns get the
/// same sum once in 2^64 times.
std::vector<Bits64> row_hashes(const Pattern& pattern, std::span<const Bits64> keys) {
  std::vector<Bits64> hashes(pattern.rows);
  parallel_ranges(pattern.rows, grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      Bits64 sum = keys[i];
      for (const Column j : pattern.row(i)) sum += j != i ? keys[j] : 0;
      hashes[i] = sum;
    }
  });
  return hashes;
}

/// The rows that differ from their columns. An entry that has no mirror image lies between two of these.
std::vector<Column> lopsided_rows(const Pattern& pattern, std::span<const Bits64> keys,
                                  std::span<const Bits64> hashes) {
  std::vector<Bits64> column_hashes(pattern.rows);
  for (Index i = 0; i < pattern.rows; ++i) {
    const Bits64 own = column_hashes[i];
    for (const Column j : pattern.row(i)) column_hashes[j] += keys[i];
    column_hashes[i] = own + keys[i];
  }
  std::vector<Column> rows;
  for (Column i = 0; i < pattern.rows; ++i) {
    if (column_hashes[i] != hashes[i]) rows.push_back(i);
  }
  return rows;
}

/// The pattern of A + A^T.
struct Symmetrised {
  Symmetrised(const Pattern& a, std::span<const Column> lopsided) : offsets(a.rows + 1) {
    std::vector<char> is_lopsided(a.rows);
    for (const Column i : lopsided) is_lopsided[i] = 1;
    const auto each_doubtful_entry = [&](const auto& take) {
      for (const Column i : lopsided) {
        for (const Column j : a.row(i)) {
          if (is_lopsided[j] != 0) take(i, j);
        }
      }
    };
    std::vector<Index> starts(a.rows + 2);
    each_doubtful_entry([&](Column /*i*/, Column j) { ++starts[j + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Column> mirrored(starts.back());
    each_doubtful_entry([&](Column i, Column j) { mirrored[starts[j + 1]++] = i; });

    indices.reserve(a.offsets[a.rows] + mirrored.size());
    std::vector<Column> last_seen_in(a.rows, -1);
    for (Column i = 0; i < a.rows; ++i) {
      const std::span<const Column> row = a.row(i);
      indices.insert(indices.end(), row.begin(), row.end());
      for (const Column j : row.first(is_lopsided[i] != 0 ? row.size() : 0)) last_seen_in[j] = i;
      for (Index k = starts[i]; k < starts[i + 1]; ++k) {
        if (last_seen_in[mirrored[k]] != i) indices.push_back(mirrored[k]);
      }
      offsets[i + 1] = std::ssize(indices);
    }
  }

  Pattern pattern() const { return {std::ssize(offsets) - 1, {offsets.data(), true}, indices.data()}; }

  std::vector<Index> offsets;
  std::vector<Column> indices;
};

/// For each unknown, the first one with the same couplings; or -1 for a dense row, by the usual bound of 10
/// sqrt(n) entries (Amestoy, Davis and Duff, 2004).
std::vector<Column> leaders_of(const Pattern& pattern, std::span<const Bits64> hashes) {
  const auto dense = static_cast<std::size_t>(10 * std::sqrt(double(pattern.rows)));
  std::vector<Column> leaders(pattern.rows);
  parallel_ranges(pattern.rows, grain, [&](Index begin, Index end) {
    for (auto i = static_cast<Column>(begin); i < end; ++i) {
      Column leader = i;
      for (const Column j : pattern.row(i)) leader = j < leader && hashes[j] == hashes[i] ? j : leader;
      leaders[i] = pattern.row(leader).size() > dense ? -1 : leader;
    }
  });
  return leaders;
}

Quotient compressed(const Pattern& pattern, std::span<const Bits64> hashes) {
  const std::vector<Column> leaders = leaders_of(pattern, hashes);
  std::vector<Column> members(pattern.rows);
  Index edges = 0;
  for (Column i = 0; i < pattern.rows; ++i) {
    if (leaders[i] >= 0) ++members[leaders[i]];
    if (leaders[i] == i) edges += std::ssize(pattern.row(i));
  }

  Quotient result{Graph(pattern.rows, edges), std::vector<Vertex>(pattern.rows, -1)};
  std::vector<Column> queue;
  const auto vertex_of = [&](Column leader) {
    if (result.group_of[leader] < 0) {
      result.group_of[leader] = static_cast<Vertex>(queue.size());
      queue.push_back(leader);
    }
    return result.group_of[leader];
  };
  for (Column root = 0; root < pattern.rows; ++root) {
    if (members[root] > 0) vertex_of(root);
    while (result.graph.size() < std::ssize(queue)) {
      prefetch_rows(pattern.offsets, pattern.indices, std::span(queue).subspan(result.graph.size()));
      const Column i = queue[result.graph.size()];
      Graph::Edge* const own = result.graph.next_edges();
      Index degree = 0;
      for (const Column j : pattern.row(i)) {
        if (members[j] > 0 && j != i) own[degree++] = {vertex_of(j), 1};
      }
      result.graph.add_vertex(members[i], degree);
    }
  }
  for (Column i = 0; i < pattern.rows; ++i)
    result.group_of[i] = leaders[i] < 0 ? -1 : result.group_of[leaders[i]];
  return result;
}

}  // namespace

Graph::Graph(Index most_vertices, Index most_edges)
    : edges_(std::make_unique_for_overwrite<Edge[]>(most_edges + 1)) {  // NOLINT(*-avoid-c-arrays)
  weights_.reserve(most_vertices);
  offsets_.reserve(most_vertices + 1);
}

Quotient graph_of(const Pattern& pattern) {
  std::vector<Bits64> keys(pattern.rows);
  for (Index i = 0; i < pattern.rows; ++i) keys[i] = random_bits(i);
  const std::vector<Bits64> hashes = row_hashes(pattern, keys);
  const std::vector<Column> lopsided = lopsided_rows(pattern, keys, hashes);
  if (lopsided.empty()) return compressed(pattern, hashes);
  const Symmetrised sum(pattern, lopsided);
  return compressed(sum.pattern(), row_hashes(sum.pattern(), keys));
}

Quotient coarsened(const Graph& graph, Index heaviest_pair) {
  std::vector<Vertex> group_of(graph.size(), -1);
  std::vector<std::pair<Vertex, Vertex>> pairs;
  pairs.reserve(graph.size());
  // A vertex draws others by the inverse of its weight, which keeps the groups even; and not at all once it
  // is taken.
  std::vector<float> draw(graph.size());
  for (Vertex v = 0; v < graph.size(); ++v) draw[v] = 1 / float(graph.weight(v));
  for (Vertex v = 0; v < graph.size(); ++v) {
    if (group_of[v] >= 0) continue;
    Vertex mate = v;
    float best = 0;
    for (const auto& [u, weight] : graph.edges(v)) {
      const float rating = weight * draw[u];
      mate = rating > best ? u : mate;
      best = larger(best, rating);
    }
    if (Index{graph.weight(v)} + graph.weight(mate) > heaviest_pair) mate = v;
    draw[v] = draw[mate] = 0;
    group_of[v] = group_of[mate] = static_cast<Vertex>(pairs.size());
    pairs.emplace_back(v, mate);
  }

  Graph coarse(std::ssize(pairs), graph.edge_count());
  std::vector<float> sums(pairs.size());
  for (const auto& [first, second] : pairs) {
    Graph::Edge* const own = coarse.next_edges();
    Index degree = 0;
    sums[coarse.size()] = 1;  // so that the pair does not list itself
    const auto add = [&](Vertex v) {
      for (const auto& [u, weight] : graph.edges(v)) {
        const Vertex group = group_of[u];
        own[degree].to = group;
        degree += sums[group] == 0 ? 1 : 0;
        sums[group] += weight;
      }
    };
    add(first);
    if (second != first) add(second);
    sums[coarse.size()] = 0;
    for (Graph::Edge& edge : std::span(own, degree)) edge.weight = std::exchange(sums[edge.to], 0);
    coarse.add_vertex(graph.weight(first) + (second != first ? graph.weight(second) : 0), degree);
  }
  return {std::move(coarse), std::move(group_of)};
}

Graph subgraph(const Graph& graph, std::span<const Vertex> vertices, std::span<const Vertex> place_of) {
  Index edges = 0;
  for (const Vertex v : vertices) edges += std::ssize(graph.edges(v));
  Graph part(std::ssize(vertices), edges);
  for (const Vertex v : vertices) {
    Graph::Edge* const own = part.next_edges();
    Index degree = 0;
    for (const auto& [u, weight] : graph.edges(v)) {
      own[degree] = {place_of[u], weight};
      degree += place_of[u] >= 0 ? 1 : 0;
    }
    part.add_vertex(graph.weight(v), degree);
  }
  return part;
}

}  // namespace lafem::detail::ordering
