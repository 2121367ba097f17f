#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/ordering.hpp>
#include <lafem/global/graph_partition.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>

#if LAFEM_HAS_METIS
#include <metis.h>
#endif

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

namespace lafem::detail {
namespace {

std::vector<int> cut_in_order(const CsrStorage& graph, int parts) {
  std::vector<int> part_of(graph.rows);
  for (Index k = 0; const Column node : arch::reverse_cuthill_mckee(graph))
    part_of[node] = static_cast<int>(k++ * parts / graph.rows);
  return part_of;
}

/// METIS seeds and draws from the C library's rand(). While this lives, that has a state of its own.
class OwnRandomState {
 public:
  OwnRandomState() : callers_(initstate(1, reinterpret_cast<char*>(state_.data()), sizeof state_)) {}
  OwnRandomState(const OwnRandomState&) = delete;
  OwnRandomState& operator=(const OwnRandomState&) = delete;
  ~OwnRandomState() { setstate(callers_); }

 private:
  std::array<std::int32_t, 32> state_{};  // the size of the usual one, so that the numbers are the usual ones
  char* callers_;
};

#if LAFEM_HAS_METIS
/// The graph is symmetric. Its weights are scaled so that their sums fit METIS's integers.
std::vector<int> cut_by_metis(const CsrStorage& graph, bool is_weighted, int parts) {
  // METIS complains on standard output of graphs that are too small to bisect.
  if (graph.rows < 16 * Index{parts} || graph.nonzeros > std::numeric_limits<idx_t>::max())
    return cut_in_order(graph, parts);
  const CsrView view = graph.view();
  const double* const given = graph.values.as<double>();
  const double scale =
      is_weighted ? smaller(1.0, 1e9 / std::accumulate(given, given + graph.nonzeros, 0.0)) : 0;
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> edge_weights;
  std::vector<idx_t> node_weights(is_weighted ? graph.rows : 0);
  for (Index node = 0; node < graph.rows; ++node) {
    for (Index k = view.offsets[node]; k < view.offsets[node + 1]; ++k) {
      const bool is_edge = view.indices[k] != node;
      if (is_edge) neighbours.push_back(view.indices[k]);
      if (is_weighted)
        (is_edge ? edge_weights.emplace_back() : node_weights[node]) =
            static_cast<idx_t>(std::ceil(scale * given[k]));
    }
    offsets.push_back(static_cast<idx_t>(neighbours.size()));
  }
  if (neighbours.empty()) return cut_in_order(graph, parts);

  auto size = static_cast<idx_t>(graph.rows);
  idx_t constraints = 1;
  idx_t count = parts;
  idx_t cut = 0;
  std::vector<idx_t> part_of(size);
  const OwnRandomState random;
  const int status = METIS_PartGraphKway(&size, &constraints, offsets.data(), neighbours.data(),
                                         is_weighted ? node_weights.data() : nullptr, nullptr,
                                         is_weighted ? edge_weights.data() : nullptr, &count, nullptr,
                                         nullptr, nullptr, &cut, part_of.data());
  if (status != METIS_OK)
    fail<ResourceError>("METIS could not partition {} nodes: its status is {}", size, status);
  return {part_of.begin(), part_of.end()};
}
#endif

}  // namespace

std::vector<int> partition_graph(const CsrStorage& a, int block_size, int parts) {
  const CsrStorage nodes = block_size > 1 ? arch::block_pattern(a, block_size, block_size) : a;
#if LAFEM_HAS_METIS
  return cut_by_metis(arch::united_pattern(nodes, Expansion{nodes}.transposed().pattern), false, parts);
#else
  return cut_in_order(nodes, parts);
#endif
}

std::vector<int> partition_weighted_graph(const CsrStorage& weights, int parts) {
#if LAFEM_HAS_METIS
  return cut_by_metis(weights, true, parts);
#else
  return cut_in_order(weights, parts);
#endif
}

}  // namespace lafem::detail
