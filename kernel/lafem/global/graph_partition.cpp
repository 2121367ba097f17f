#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/ordering.hpp>
#include <lafem/global/graph_partition.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>

#if LAFEM_HAS_METIS
#include <metis.h>
#endif

#include <limits>

namespace lafem::detail {
namespace {

std::vector<int> cut_in_order(const CsrStorage& graph, int parts) {
  std::vector<int> part_of(graph.rows);
  for (Index k = 0; const Column node : arch::reverse_cuthill_mckee(graph))
    part_of[node] = static_cast<int>(k++ * parts / graph.rows);
  return part_of;
}

}  // namespace

std::vector<int> partition_graph(const CsrStorage& a, int block_size, int parts) {
  const CsrStorage nodes = block_size > 1 ? arch::block_pattern(a, block_size, block_size) : a;
#if LAFEM_HAS_METIS
  const CsrStorage graph = arch::united_pattern(nodes, Expansion{nodes}.transposed().pattern);
  // METIS complains on standard output of graphs that are too small to bisect.
  if (graph.rows < 16 * Index{parts} || graph.nonzeros > std::numeric_limits<idx_t>::max())
    return cut_in_order(nodes, parts);
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
  const CsrView view = graph.view();
  for (Index node = 0; node < graph.rows; ++node) {
    std::remove_copy(view.indices + view.offsets[node], view.indices + view.offsets[node + 1],
                     std::back_inserter(neighbours), node);
    offsets.push_back(static_cast<idx_t>(neighbours.size()));
  }
  if (neighbours.empty()) return cut_in_order(nodes, parts);

  auto size = static_cast<idx_t>(graph.rows);
  idx_t constraints = 1;
  idx_t count = parts;
  idx_t cut = 0;
  std::vector<idx_t> part_of(size);
  const int status =
      METIS_PartGraphKway(&size, &constraints, offsets.data(), neighbours.data(), nullptr, nullptr, nullptr,
                          &count, nullptr, nullptr, nullptr, &cut, part_of.data());
  if (status != METIS_OK)
    fail<ResourceError>("METIS could not partition {} nodes: its status is {}", size, status);
  return {part_of.begin(), part_of.end()};
#else
  return cut_in_order(nodes, parts);
#endif
}

}  // namespace lafem::detail
