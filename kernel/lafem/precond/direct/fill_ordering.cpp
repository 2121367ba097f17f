#include <lafem/precond/direct/fill_ordering.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>

#if LAFEM_HAS_METIS
#include <metis.h>
#endif

#include <algorithm>
#include <numeric>

namespace lafem::detail {

AdjacencyGraph::AdjacencyGraph(Index size, std::span<const int> rows, std::span<const int> columns,
                               bool is_triangle)
    : offsets(size + 2) {
  const auto each_edge = [&](const auto& take) {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (rows[k] != columns[k]) take(rows[k] - 1, columns[k] - 1), take(columns[k] - 1, rows[k] - 1);
    }
  };
  each_edge([&](Column from, Column /*to*/) { ++offsets[from + 2]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  neighbours.resize(offsets.back());
  each_edge([&](Column from, Column to) { neighbours[offsets[from + 1]++] = to; });
  offsets.pop_back();
  if (is_triangle) return;

  std::vector<Column> last_seen_from(size, -1);
  Index kept = 0;
  for (Column vertex = 0; vertex < size; ++vertex) {
    for (Index k = std::exchange(offsets[vertex], kept); k < offsets[vertex + 1]; ++k) {
      if (std::exchange(last_seen_from[neighbours[k]], vertex) != vertex) neighbours[kept++] = neighbours[k];
    }
  }
  neighbours.resize(offsets.back() = kept);
}

Index separator_estimate(const AdjacencyGraph& graph) {
  std::vector<Column> order;
  order.reserve(graph.size());
  std::vector<char> is_seen(graph.size());
  std::vector<Index> level_starts;
  Index widest = 0;
  for (Column root = 0; root < graph.size(); ++root) {
    if (is_seen[root]) continue;
    level_starts = {std::ssize(order)};
    order.push_back(root);
    is_seen[root] = 1;
    while (level_starts.back() < std::ssize(order)) {
      const Index begin = level_starts.back();
      for (Index k = begin, end = level_starts.emplace_back(std::ssize(order)); k < end; ++k) {
        for (const Column next : graph.neighbours_of(order[k])) {
          if (std::exchange(is_seen[next], 1) == 0) order.push_back(next);
        }
      }
    }
    const auto after =
        std::ranges::upper_bound(level_starts, (level_starts.front() + level_starts.back()) / 2);
    widest = larger(widest, after[0] - after[-1]);
  }
  return widest;
}

#if LAFEM_HAS_METIS

std::vector<Column> nested_dissection(const AdjacencyGraph& graph) {
  if (graph.neighbours.empty() || std::ssize(graph.neighbours) > IDX_MAX) return {};
  std::vector<idx_t> offsets(graph.offsets.begin(), graph.offsets.end());
  std::vector<idx_t> neighbours(graph.neighbours.begin(), graph.neighbours.end());
  auto size = static_cast<idx_t>(graph.size());
  std::vector<idx_t> order(size);
  std::vector<idx_t> places(size);
  idx_t options[METIS_NOPTIONS];
  METIS_SetDefaultOptions(options);
  if (char* e = getenv("METIS")) {
    int k, x, m;
    while (sscanf(e, "%d=%d,%n", &k, &x, &m) == 2) {
      options[k] = x;
      e += m;
    }
  }
  if (METIS_NodeND(&size, offsets.data(), neighbours.data(), nullptr, options, order.data(), places.data()) !=
      METIS_OK)
    fail<ResourceError>("the direct solver ran out of host memory in its ordering");
  return {places.begin(), places.end()};
}

#else

std::vector<Column> nested_dissection(const AdjacencyGraph& /*graph*/) { return {}; }

#endif

}  // namespace lafem::detail
