#include "../applications/fem/assembly.hpp"
#include "mesh_system.hpp"
#include "tetrahedra.hpp"

#include <algorithm>

namespace lafem::bench {
namespace {

/// Adds the integrals of (v + tau w . grad v) (w . grad u), for the wind w and tau = h / (2 |w|).
void add_convection(Csr& a, const fem::Mesh& mesh, const Extent& extent) {
  const fem::Block& cells = mesh.cells()[0];
  const fem::Basis basis(*cells.shape, 1, {0.25, 0.25, 0.25});
  const IndexSpan offsets = a.row_offsets();
  const std::int32_t* const columns = a.column_indices();
  double* const values = a.values().data();
  for (Index cell = 0; cell < cells.size(); ++cell) {
    const fem::Frame frame = basis.frame(mesh.positions(cells, cell));
    const Point centre = extent.relative(basis.value(mesh.positions(cells, cell)));
    Point wind{0.5 - centre[1], centre[0] - 0.5, 0};
    wind[extent.axis] += 1;
    const fem::Frame axes = fem::duals(frame);
    const Point reference_wind{fem::dot(wind, axes[0]), fem::dot(wind, axes[1]), fem::dot(wind, axes[2])};
    const auto along_wind = [&](int corner) { return fem::dot(reference_wind, basis.derivatives[corner]); };
    const double volume = std::abs(fem::determinant(frame)) / 6;
    const double tau = std::cbrt(6 * volume) / (2 * fem::length(wind));
    for (int i = 0; i < 4; ++i) {
      const fem::Node row = cells[cell][i];
      for (int j = 0; j < 4; ++j) {
        const auto* const entry =
            std::lower_bound(columns + offsets[row], columns + offsets[row + 1], cells[cell][j]);
        values[entry - columns] += volume * (basis.values[i] + tau * along_wind(i)) * along_wind(j);
      }
    }
  }
}

/// The matrix of all nodes.
Csr stiffness(const fem::Space& space, Equation equation, const Extent& extent) {
  const DenseVector<double> coordinates = fem::coordinates_of(space);
  const fem::Assembly cells(space, 3, coordinates);
  const auto constant = [&](double value) { return fem::Piecewise(space.mesh, fem::Expression(value)); };
  if (equation == Equation::poisson) return cells.diffusion(constant(1));
  if (equation == Equation::elasticity) return cells.elasticity(constant(1.5), constant(1)).to_csr();
  Csr a = cells.diffusion(constant(1e-4 * extent.length()));
  add_convection(a, space.mesh, extent);
  return a;
}

std::vector<Index> free_nodes_in_morton_order(const fem::Mesh& mesh, const Extent& extent) {
  std::vector<std::pair<unsigned, Index>> coded;
  for (Index node = 0; const Point& point : mesh.points) {
    if (extent.relative(point)[extent.axis] > 0.05) coded.emplace_back(extent.morton_code(point), node);
    ++node;
  }
  std::ranges::sort(coded);
  std::vector<Index> nodes(coded.size());
  std::ranges::transform(coded, nodes.begin(), [](const auto& each) { return each.second; });
  return nodes;
}

/// The rows and columns that are kept, in that order.
Csr restricted(const Context& context, const Csr& whole, const std::vector<Index>& kept) {
  std::vector<std::int32_t> places(whole.rows(), -1);
  for (std::int32_t place = 0; const Index row : kept) places[row] = place++;
  const IndexSpan given_offsets = whole.row_offsets();
  const std::int32_t* const given_columns = whole.column_indices();
  const double* const given_values = whole.values().data();
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  for (const Index row : kept) {
    for (Index k = given_offsets[row]; k < given_offsets[row + 1]; ++k) {
      if (places[given_columns[k]] < 0) continue;
      columns.push_back(places[given_columns[k]]);
      values.push_back(given_values[k]);
    }
    offsets.push_back(std::ssize(columns));
  }
  return Csr::from_arrays(context, std::ssize(kept), std::ssize(kept), offsets, columns, values);
}

}  // namespace

MeshSystem assemble_on(const Context& context, const std::filesystem::path& mesh_file,
                       const Discretisation& kind) {
  const int block_size = kind.equation == Equation::elasticity ? 3 : 1;
  const fem::Space space(Comm::world(Backend::generic), read_tetrahedra(mesh_file), kind.refinements,
                         kind.order, block_size);
  const Extent extent(space.mesh);
  std::vector<Index> unknowns;
  Coordinates coordinates{.dimensions = 3};
  for (const Index node : free_nodes_in_morton_order(space.mesh, extent)) {
    for (int c = 0; c < block_size; ++c) unknowns.push_back(node * block_size + c);
    std::ranges::copy(space.mesh.points[node], std::back_inserter(coordinates.values));
  }
  MeshSystem system{restricted(context, stiffness(space, kind.equation, extent), unknowns),
                    std::move(coordinates)};
  if (kind.has_mass) {
    const DenseVector<double> points = fem::coordinates_of(space);
    system.mass = restricted(
        context, fem::Assembly(space, 3, points).vector_mass({space.mesh, fem::Expression(1)}), unknowns);
  }
  return system;
}

}  // namespace lafem::bench
