#include "slip.hpp"

#include <algorithm>

namespace lafem::fem {
namespace {

/// The leading eigenvectors of a sum of n n^T: one for a smooth surface, and more from a bend of about 40
/// degrees on.
std::vector<Point> main_directions(Frame sum) {
  const auto times = [](const Frame& m, const Point& v) {
    return Point{dot(m[0], v), dot(m[1], v), dot(m[2], v)};
  };
  const auto trace = [](const Frame& m) { return m[0][0] + m[1][1] + m[2][2]; };
  std::vector<Point> directions;
  for (const double whole = trace(sum); trace(sum) > 0.1 * whole;) {
    Frame power = sum;
    for (int step = 0; step < 8; ++step) {  // squaring leaves the leading one
      const Frame scaled{1 / trace(power) * power[0], 1 / trace(power) * power[1],
                         1 / trace(power) * power[2]};
      for (int i = 0; i < 3; ++i) power[i] = times(scaled, scaled[i]);
    }
    const Point v = directions.emplace_back(unit(std::ranges::max(power, {}, length)));
    for (Point& row : sum) row = row - dot(row, v) * v;
    const Point image = v[0] * sum[0] + v[1] * sum[1] + v[2] * sum[2];
    for (int i = 0; i < 3; ++i) sum[i] = sum[i] - v[i] * image;
  }
  return directions;
}

}  // namespace

Slips slips_in(const Space& space, const Selection& sides, const std::vector<char>& is_fixed) {
  const Mesh& mesh = space.mesh;
  std::vector<std::vector<double>> sums(9, std::vector<double>(mesh.points.size()));
  for (const Block& block : mesh.of_dimension(mesh.dimension - 1)) {
    const std::vector<Basis> bases = bases_at_nodes(*block.shape, space.order);
    for (Index side = 0; side < block.size(); ++side) {
      for (int a = 0; sides[block.labels[side]] != 0 && a < block.width(); ++a) {
        const Frame t = bases[a].slopes(mesh.positions(block, side));
        const Point normal = cross(t[0], mesh.dimension == 2 ? Point{0, 0, 1} : t[1]);
        for (int k = 0; k < 9 && length(normal) > 0; ++k)
          sums[k][block[side][a]] += normal[k / 3] * normal[k % 3] / dot(normal, normal);
      }
    }
  }
  for (std::vector<double>& sum : sums) space.nodes().sum(sum);

  const std::vector<Node>& own = space.nodes().own;
  std::vector<Index> places;
  std::vector<double> normals;
  for (Index place = 0; place < std::ssize(own); ++place) {
    Frame sum{};
    for (int k = 0; k < 9 && is_fixed[own[place]] == 0; ++k) sum[k / 3][k % 3] = sums[k][own[place]];
    for (const Point& normal : main_directions(sum)) {
      places.push_back(place);
      normals.insert(normals.end(), normal.begin(), normal.begin() + space.side);
    }
  }
  return {std::move(places), std::move(normals)};
}

}  // namespace lafem::fem
