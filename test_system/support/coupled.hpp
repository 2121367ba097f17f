// Saddle points and edge elements on regular grids.
#pragma once

#include "support/exported.hpp"

#include <numbers>

namespace lafem::test {

/// Flow in the unit square on a staggered grid of n x n cells, with every equation multiplied by a cell's
/// area: -viscosity Laplace(u) + wind . grad(u) + drag u + grad(p), and -div(u) - leak (p - Laplace(p)).
/// The unknowns are the inner faces across x, those across y, and the cells.
struct StaggeredFlow {
  Index faces() const { return 2 * n * (n - 1); }
  Index rows() const { return faces() + n * n; }

  std::vector<int> fields() const {
    std::vector<int> numbers(rows(), 1);
    std::fill_n(numbers.begin(), faces(), 0);
    return numbers;
  }

  Triplets<double> entries() const {
    Triplets<double> all;
    for (Index face = 0; face < faces(); ++face) add_face(all, face);
    for (Index cell = 0; cell < n * n && leak > 0; ++cell)
      all.push_back({faces() + cell, faces() + cell, -leak / double(n * n)});
    for (Index y = 0; y < n && is_open; ++y)  // the right wall is porous
      all.push_back({faces() + y * n + n - 1, faces() + y * n + n - 1,
                     -1 / double(n * n) / (viscosity + drag / double(n * n))});
    return all;
  }

  Index n;
  double viscosity = 1;
  double drag = 0;
  double wind = 0;  ///< the speed of a vortex
  double leak = 0;
  bool is_open = true;  ///< or else the pressure is free up to a constant

 private:
  /// A face is number `along` in its component's direction, in the line `across`.
  void add_face(Triplets<double>& all, Index face) const {
    const double h = 1 / double(n);
    const bool is_of_y = face >= faces() / 2;
    const Index along = face % (n - 1);
    const Index across = face % (faces() / 2) / (n - 1);
    all.push_back({face, face, viscosity * (across == 0 || across == n - 1 ? 5 : 4) + drag * h * h});
    const auto join = [&](Index other, double speed) {
      const double carried = (is_of_y ? -1 : 1) * wind * speed * h / 2;
      if (viscosity > 0)
        all.insert(all.end(), {{other, face, carried - viscosity}, {face, other, -carried - viscosity}});
    };
    const auto sine = [&](double place) { return std::sin(std::numbers::pi * h * place); };
    const auto cosine = [&](double place) { return std::cos(std::numbers::pi * h * place); };
    const auto s = double(along);
    const auto t = double(across);
    if (along > 0) join(face - 1, sine(s + 0.5) * cosine(t + 0.5));
    if (across > 0) join(face - n + 1, -cosine(s + 1) * sine(t));

    const Index behind = faces() + (is_of_y ? along * n + across : across * n + along);
    const Index ahead = behind + (is_of_y ? n : 1);
    all.insert(all.end(), {{face, behind, -h}, {behind, face, -h}, {face, ahead, h}, {ahead, face, h}});
    if (leak > 0)
      all.insert(
          all.end(),
          {{behind, behind, -leak}, {ahead, ahead, -leak}, {behind, ahead, leak}, {ahead, behind, leak}});
  }
};

/// Edge elements with a lumped mass on a box of n^dimensions unit cells, whose outer edges are held and left
/// out. The eigenvalues of curl-curl lie between 0 and 12.
struct EdgeGrid {
  using Place = std::array<Index, 3>;

  explicit EdgeGrid(Index cells, int space = 3)
      : n(cells), dimensions(space), vertices((n + 1) * (n + 1) * (space == 3 ? n + 1 : 1)) {
    coordinates.dimensions = dimensions;
    numbers_.resize(3 * vertices, -1);
    for (Index vertex = 0; vertex < vertices; ++vertex) {
      const Place place = place_of(vertex);
      for (int d = 0; d < dimensions; ++d) {
        coordinates.values.push_back(double(place[d]));
        const auto is_inner = [&](int axis) { return axis >= dimensions || place[axis] % n != 0; };
        if (place[d] == n || !is_inner((d + 1) % 3) || !is_inner((d + 2) % 3)) continue;
        gradient.insert(gradient.end(), {{rows, vertex, -1}, {rows, vertex + step(d), 1}});
        numbers_[3 * vertex + d] = rows++;
      }
    }
  }

  /// With these coefficients in the cube of half the width in the middle, and outside it.
  template <class T>
  Triplets<T> matrix(T inner_mass, T outer_mass, double inner_reluctivity = 1) const {
    Triplets<T> entries;
    for (Index k = 0; k < 3 * vertices; ++k) {
      const Index vertex = k / 3;
      const auto first = static_cast<int>(k % 3);
      const int second = (first + 1) % 3;
      const Place place = place_of(vertex);
      const bool is_inside = depth_in_cube(place, 1U << first) >= 0;
      const double reluctivity = depth_in_cube(place, 1U << first | 1U << second) > 0 ? inner_reluctivity : 1;
      if (numbers_[k] >= 0)
        entries.push_back({numbers_[k], numbers_[k], is_inside ? inner_mass : outer_mass});
      if (std::max(first, second) >= dimensions || place[first] == n || place[second] == n) continue;
      const Index around[] = {numbers_[k], numbers_[3 * (vertex + step(first)) + second],
                              numbers_[3 * (vertex + step(second)) + first], numbers_[3 * vertex + second]};
      for (int pair = 0; pair < 16; ++pair) {
        const double sign = (pair / 4 < 2) == (pair % 4 < 2) ? 1 : -1;
        if (around[pair / 4] >= 0 && around[pair % 4] >= 0)
          entries.push_back({around[pair / 4], around[pair % 4], T(sign * reluctivity)});
      }
    }
    return entries;
  }

  Index n;
  int dimensions;
  Index vertices;
  Index rows = 0;
  Triplets<double> gradient;
  Coordinates coordinates;

 private:
  Index step(int axis) const { return axis == 0 ? 1 : (axis == 1 ? n + 1 : (n + 1) * (n + 1)); }
  Place place_of(Index vertex) const {
    return {vertex % (n + 1), vertex / step(1) % (n + 1), vertex / step(2)};
  }

  /// Of the centre of the edge or face that spans these axes from a vertex. It is zero on the cube's surface.
  double depth_in_cube(const Place& place, unsigned axes) const {
    double farthest = 0;
    for (int d = 0; d < dimensions; ++d)
      farthest = std::max(farthest, std::abs(double(place[d]) + 0.5 * (axes >> d & 1) - double(n) / 2));
    return double(n) / 4 - farthest;
  }

  std::vector<Index> numbers_;  // of the edge from each vertex along each axis, or -1
};

/// The eigenvalues of grid_operator(n), rising.
inline std::vector<double> grid_eigenvalues(Index n) {
  const auto of_line = [&](Index k) {
    return 4 * std::pow(std::sin(std::numbers::pi * double(k + 1) / double(2 * n + 2)), 2);
  };
  std::vector<double> values(n * n);
  for (Index k = 0; k < n * n; ++k) values[k] = of_line(k % n) + of_line(k / n);
  std::ranges::sort(values);
  return values;
}

}  // namespace lafem::test
