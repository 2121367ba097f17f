#include "coupled_systems.hpp"
#include "tetrahedra.hpp"

#include <numeric>

namespace lafem::bench {
namespace {

using Triplets = std::vector<Triplet<double>>;
constexpr std::array<int, 2> local_edges[] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

/// A tetrahedron whose corners rise, so that its edges point as the mesh's do.
struct Tetrahedron {
  std::array<fem::Node, 4> corners;
  std::array<Index, 6> edges{};
  std::array<Point, 4> gradients{};  ///< of the barycentric coordinates
  double volume = 0;
};

/// The cells whose first corner lies beyond a share of the body's length, and their edges.
struct EdgeMesh {
  EdgeMesh(const std::filesystem::path& file, int refinements, double first_share)
      : mesh(fem::Space(Comm::world(Backend::generic), read_tetrahedra(file), refinements, 1, 1).mesh),
        extent(mesh) {
    std::vector<fem::Node> order(mesh.points.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<unsigned> codes(order.size());
    std::ranges::transform(mesh.points, codes.begin(),
                           [&](const Point& point) { return extent.morton_code(point); });
    std::ranges::stable_sort(order, {}, [&](fem::Node node) { return codes[node]; });
    mesh.renumber(order);

    const fem::Block& block = mesh.cells()[0];
    for (Index k = 0; k < block.size(); ++k) {
      Tetrahedron cell{{block[k][0], block[k][1], block[k][2], block[k][3]}};
      std::ranges::sort(cell.corners);
      if (extent.relative(mesh.points[cell.corners[0]])[extent.axis] < first_share) continue;
      measure(cell);
      for (const auto& [from, to] : local_edges) edges.push_back({cell.corners[from], cell.corners[to]});
      cells.push_back(cell);
    }
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (Tetrahedron& cell : cells) {
      std::ranges::transform(local_edges, cell.edges.begin(), [&](const auto& ends) {
        return std::ranges::lower_bound(edges, std::array{cell.corners[ends[0]], cell.corners[ends[1]]}) -
               edges.begin();
      });
    }
  }

  void measure(Tetrahedron& cell) const {
    fem::Frame sides;
    for (int d = 0; d < 3; ++d) sides[d] = mesh.points[cell.corners[d + 1]] - mesh.points[cell.corners[0]];
    const fem::Frame duals = fem::duals(sides);
    cell.gradients = {-1.0 * (duals[0] + duals[1] + duals[2]), duals[0], duals[1], duals[2]};
    cell.volume = std::abs(fem::determinant(sides)) / 6;
  }

  Index vertices() const { return std::ssize(mesh.points); }

  fem::Mesh mesh;
  Extent extent;
  std::vector<Tetrahedron> cells;
  std::vector<std::array<fem::Node, 2>> edges;
};

/// The numbers of the vertices and then of the edges' midpoints, each after its first vertex; -1 at a wall.
std::vector<Index> velocity_numbers(const EdgeMesh& part) {
  std::vector<Index> numbers(part.vertices() + part.edges.size(), -1);
  for (const Tetrahedron& cell : part.cells) {
    for (const fem::Node corner : cell.corners) numbers[corner] = 0;
  }
  std::fill(numbers.begin() + part.vertices(), numbers.end(), 0);
  const fem::CellsAtNodes around(part.mesh);
  for (const Tetrahedron& cell : part.cells) {
    for (int opposite = 0; opposite < 4; ++opposite) {
      const std::array face{cell.corners[(opposite + 1) % 4], cell.corners[(opposite + 2) % 4],
                            cell.corners[(opposite + 3) % 4]};
      if (around.holding(face).first > 1) continue;
      for (const fem::Node corner : face) numbers[corner] = -1;
      for (int e = 0; e < 6; ++e) {
        if (local_edges[e][0] != opposite && local_edges[e][1] != opposite)
          numbers[part.vertices() + cell.edges[e]] = -1;
      }
    }
  }
  Index next = 0;
  const auto take = [&](Index& number) { number = number < 0 ? -1 : next++; };
  for (Index vertex = 0, edge = 0; vertex < part.vertices(); ++vertex) {
    take(numbers[vertex]);
    for (; edge < std::ssize(part.edges) && part.edges[edge][0] == vertex; ++edge)
      take(numbers[part.vertices() + edge]);
  }
  return numbers;
}

/// The barycentric coordinates of the four Gauss points, which are exact for quadratic integrands.
double at_gauss_point(int point, int corner) {
  return corner == point ? 0.5854101966249685 : 0.1381966011250105;
}

/// Of the quadratic basis: the corners' functions, and then the edges'.
Point quadratic_gradient(const Tetrahedron& cell, int function, int point) {
  if (function < 4) return (4 * at_gauss_point(point, function) - 1) * cell.gradients[function];
  const auto [i, j] = local_edges[function - 4];
  return 4 * at_gauss_point(point, i) * cell.gradients[j] + 4 * at_gauss_point(point, j) * cell.gradients[i];
}

Point whitney_function(const Tetrahedron& cell, int edge, int point) {
  const auto [i, j] = local_edges[edge];
  return at_gauss_point(point, i) * cell.gradients[j] - at_gauss_point(point, j) * cell.gradients[i];
}

template <class Integrand>
auto integral(const Tetrahedron& cell, const Integrand& f) {
  return cell.volume / 4 * (f(0) + f(1) + f(2) + f(3));
}

}  // namespace

CoupledSystem stokes_on(const Context& context, const std::filesystem::path& mesh_file, int refinements) {
  const EdgeMesh part(mesh_file, refinements, 0.5);
  const std::vector<Index> numbers = velocity_numbers(part);
  std::vector<Index> pressures(part.vertices(), -1);
  for (const auto& [from, to] : part.edges) pressures[from] = pressures[to] = 0;
  Index pressure_count = 0;
  for (Index& number : pressures) number = number < 0 ? -1 : pressure_count++;

  Triplets viscosity;
  std::array<Triplets, 3> gradients;
  for (const Tetrahedron& cell : part.cells) {
    const auto number = [&](int f) {
      return numbers[f < 4 ? cell.corners[f] : part.vertices() + cell.edges[f - 4]];
    };
    for (int f = 0; f < 10; ++f) {
      for (int g = 0; g < 10 && number(f) >= 0; ++g) {
        const auto product = [&](int q) {
          return fem::dot(quadratic_gradient(cell, f, q), quadratic_gradient(cell, g, q));
        };
        if (number(g) >= 0) viscosity.push_back({number(f), number(g), integral(cell, product)});
      }
      for (int corner = 0; corner < 4 && number(f) >= 0; ++corner) {
        const Point force = integral(
            cell, [&](int q) { return -at_gauss_point(q, corner) * quadratic_gradient(cell, f, q); });
        for (int d = 0; d < 3; ++d)
          gradients[d].push_back({number(f), pressures[cell.corners[corner]], force[d]});
      }
    }
  }
  const Index n = std::ranges::max(numbers) + 1;
  const Csr k = Csr::from_triplets(context, n, n, viscosity);
  std::vector<BlockOperator<double>::Block> blocks;
  for (int d = 0; d < 3; ++d) {
    const Csr g = Csr::from_triplets(context, n, pressure_count, gradients[d]);
    blocks.emplace_back(d, d, k);
    blocks.emplace_back(d, 3, g);
    blocks.emplace_back(3, d, g, Op::transpose);
  }
  return {BlockOperator<double>(blocks).to_csr()};
}

CoupledSystem maxwell_on(const Context& context, const std::filesystem::path& mesh_file, int refinements) {
  const EdgeMesh body(mesh_file, refinements, -1);
  const double conductivity = 100 / (body.extent.length() * body.extent.length());
  Triplets entries;
  for (const Tetrahedron& cell : body.cells) {
    const auto curl = [&](int e) {
      return 2.0 * fem::cross(cell.gradients[local_edges[e][0]], cell.gradients[local_edges[e][1]]);
    };
    for (int pair = 0; pair < 36; ++pair) {
      const int e = pair / 6;
      const int f = pair % 6;
      const double mass = integral(
          cell, [&](int q) { return fem::dot(whitney_function(cell, e, q), whitney_function(cell, f, q)); });
      entries.push_back(
          {cell.edges[e], cell.edges[f], cell.volume * fem::dot(curl(e), curl(f)) + conductivity * mass});
    }
  }
  const Index n = std::ssize(body.edges);
  Triplets ends;
  for (Index edge = 0; edge < n; ++edge)
    ends.insert(ends.end(), {{edge, body.edges[edge][0], -1}, {edge, body.edges[edge][1], 1}});
  Coordinates coordinates{.dimensions = 3};
  for (const Point& point : body.mesh.points)
    std::ranges::copy(point, std::back_inserter(coordinates.values));
  return {Csr::from_triplets(context, n, n, entries),
          {.coordinates = std::move(coordinates),
           .gradient = Csr::from_triplets(context, n, body.vertices(), ends)}};
}

}  // namespace lafem::bench
