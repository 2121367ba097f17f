#include "large_vector.hpp"
#include "space.hpp"
#include "subdomain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lafem::fem {
namespace {

/// Per cell of a large mesh, by shape and order.
constexpr double matrix_entries[shape_count][2] = {{}, {}, {3.5, 23}, {9, 64}, {2.5, 38}, {27, 512}};
constexpr double nodes_per_cell[shape_count][2] = {{}, {}, {0.5, 2}, {1, 4}, {0.17, 1.4}, {1, 8}};

void check_memory(const Comm& comm, const Mesh& mesh, int refinements, int order, int side) {
  double cells = 0;
  double for_mesh = 0;
  double for_solver = 0;
  for (const Block& block : mesh.cells()) {
    const int shape = shape_index(mesh.dimension, block.shape->corners);
    const double count =
        block.size() > 0 ? double(block.size()) * std::exp2(double(mesh.dimension) * refinements) : 0;
    const double nodes = nodes_per_cell[shape][order - 1];
    cells += count;
    for_mesh += count * (4 + 4 * block.shape->node_count(order) + 150 * nodes +
                         (block.curves.empty() ? 0 : 24 * block.shape->node_count(2)));
    for_solver += count * (12 * block.shape->node_count(order) + 180 * nodes * side +
                           45 * matrix_entries[shape][order - 1] * side * side);
  }
  const auto require = [&](double bytes, const Context& where, double share) {
    if (bytes * share > double(where.available_memory()))
      throw ResourceError(fmt::format(
          "out of memory: --refine {} gives {:.3g} cells, which at order {} need about {:.3g} GiB, and {}",
          refinements, cells, order, bytes * share / 0x1p30, where.available_memory_text()));
  };
  const bool on_host = comm.context().backend() == Backend::generic;
  require(for_mesh + (on_host ? for_solver : 0), Context(Backend::generic),
          double(comm.size_on_node()) / comm.size());
  if (!on_host) require(for_solver, comm.context(), 1.0 / comm.size());
}

/// The same on each rank that has the node: its lowest parent, and what tells it from that one's other
/// children.
Index id_of_child(std::span<const Node> parents, const std::vector<Index>& global) {
  const Index lowest = global[std::ranges::min(parents, {}, [&](Node parent) { return global[parent]; })];
  std::uint64_t rest = 0;
  for (const Node parent : parents) {
    const auto step = static_cast<std::uint64_t>(global[parent] - lowest);
    const std::uint64_t mixed = (step + 1) * 0x9e3779b97f4a7c15U;
    rest += parents.size() <= 2 ? step : (mixed ^ mixed >> 29) * mixed >> 20;
  }
  return lowest << 32 | static_cast<Index>(parents.size() <= 2 ? rest : (rest & INT32_MAX) | 1U << 31);
}

}  // namespace

NodeNumbers::NodeNumbers(const Comm& host, const std::vector<Index>& ids)
    : global(ids.size()), own(ids.size()) {
  std::iota(global.begin(), global.end(), 0);
  std::iota(own.begin(), own.end(), 0);
  if (host.size() == 1) return;
  const Gate& gate = gate_.emplace(host.context(), ids);
  if (gate.partition().global_size() > INT32_MAX)
    throw ResourceError(fmt::format("{} nodes are too many", gate.partition().global_size()));
  std::erase_if(own, [&](Node node) { return gate.own_place(node) < 0; });
  DenseVector<double> indices(host.context(), std::ssize(own));
  std::iota(indices.span().begin(), indices.span().end(), double(gate.partition().first()));
  std::ranges::copy(gate.local(indices).to_vector(), global.begin());
}

void NodeNumbers::sum(std::vector<double>& values) const {
  if (!gate_) return;
  auto view =
      DenseVector<double>::view(gate_->partition().context().local(), values.data(), std::ssize(values));
  gate_->sync_0(view);
}

Space::Space(const Comm& ranks, Mesh whole, int refinements, int element_order, int unknowns_at_node)
    : comm(ranks), mesh(std::move(whole)), order(element_order), side(unknowns_at_node) {
  check_memory(comm, mesh, refinements, order, side);
  const Comm host = comm.on(Backend::generic);
  levels_.push_back({{}, {host, keep_part(mesh, comm.rank(), comm.size())}});
  coarsest_points_ = mesh.points;
  for (int k = 0; k < refinements; ++k) {
    add_level(host);
    split_cells(mesh);
  }
  if (order == 2) add_level(host);
  for (Block& block : mesh.blocks) {
    block.curves = std::vector<Point>();
    block.curve_tags = std::vector<Index>();
  }
  gate_ = std::make_unique<Gate>(comm.context(), nodes().global, side);
}

DenseVector<double> Space::summed(DenseVector<double> term) const {
  gate_->sync_0(term);
  return gate_->distributed(term);
}

void Space::add_level(const Comm& host) {
  Parents parents = raise_order(mesh);
  std::vector<Index> ids(mesh.points.size());
  for (Index node = 0; host.size() > 1 && node < std::ssize(ids); ++node)
    ids[node] = id_of_child(parents[node], nodes().global);
  levels_.push_back({std::move(parents), {host, ids}});
}

std::vector<char> Space::nodes_in(const Selection& selection) const {
  std::vector<double> counts = large_vector<double>(std::ssize(mesh.points));
  for (const Block& block : mesh.blocks) {
    for (Index element = 0; element < block.size(); ++element) {
      for (int a = 0; selection[block.labels[element]] != 0 && a < block.width(); ++a)
        counts[block[element][a]] = 1;
    }
  }
  nodes().sum(counts);
  std::vector<char> flags(counts.size());
  std::ranges::transform(counts, flags.begin(), [](double count) { return count > 0; });
  return flags;
}

GlobalMatrix<double> Space::prolongation(std::size_t level, const std::vector<char>& is_fixed,
                                         const std::vector<char>& coarse_is_fixed) const {
  const auto& [parents, fine] = levels_[level];
  const NodeNumbers& coarse = levels_[level - 1].numbers;
  std::vector<Index> offsets{0};
  std::vector<Index> columns;
  std::vector<double> values;
  offsets.reserve(fine.own.size() * side + 1);
  columns.reserve(parents.nodes.size() * side);
  values.reserve(parents.nodes.size() * side);
  for (const Node node : fine.own) {
    for (int c = 0; c < side; ++c) {
      for (const Node parent : parents[node]) {
        if (is_fixed[node] != 0 || coarse_is_fixed[parent] != 0) continue;
        columns.push_back(coarse.global[parent] * side + c);
        values.push_back(1 / double(parents[node].size()));
      }
      offsets.push_back(std::ssize(columns));
    }
  }
  return GlobalMatrix<double>::from_arrays({comm.context(), std::ssize(fine.own) * side},
                                           {comm.context(), std::ssize(coarse.own) * side}, offsets, columns,
                                           values);
}

void Space::describe_levels(SolveOptions& options, std::vector<char> is_fixed) const {
  if (!may_use_multigrid(options)) return;
  for (std::size_t level = levels_.size() - 1; level > 0; --level) {
    const Parents& parents = levels_[level].parents;
    std::vector<char> coarse_is_fixed(levels_[level - 1].numbers.global.size());
    for (Index node = 0; node < std::ssize(is_fixed); ++node) {
      if (parents[node].size() == 1) coarse_is_fixed[parents[node][0]] = is_fixed[node];
    }
    options.multigrid.prolongations.emplace_back(prolongation(level, is_fixed, coarse_is_fixed));
    is_fixed = std::move(coarse_is_fixed);
  }
  if (side == 1) return;
  std::vector<double> coordinates;
  for (const Node node : levels_[0].numbers.own)
    coordinates.insert(coordinates.end(), coarsest_points_[node].begin(),
                       coarsest_points_[node].begin() + side);
  options.coordinates = {.values = std::move(coordinates), .dimensions = side, .is_hint = true};
}

}  // namespace lafem::fem
