// Stiffness matrices of solids, and of elements beyond the linear ones.
#pragma once

#include "support/exported.hpp"

namespace lafem::test {

/// A lattice of unit cubes, or squares, with a spring along each edge and diagonal.
struct Lattice {
  /// With nothing held. The first side varies slowest.
  explicit Lattice(const std::vector<Index>& sides) : dimensions(static_cast<int>(sides.size())) {
    const Index count = std::reduce(sides.begin(), sides.end(), Index{1}, std::multiplies());
    rows = count * dimensions;
    coordinates.resize(rows);
    for (Index node = 0; node < count; ++node) {
      for (Index d = dimensions, rest = node; d-- > 0; rest /= sides[d])
        coordinates[node * dimensions + d] = double(rest % sides[d]);
    }
    for (Index i = 0, reach = 2 * count / sides[0]; i < count; ++i) {
      for (Index j = i + 1; j < std::min(count, i + reach); ++j) join_if_adjacent(i, j);
    }
  }

  /// Ties the nodes at this first coordinate to the ground.
  Lattice& held_at(double x) {
    for (Index i = 0; i < rows; ++i) {
      if (coordinates[i - i % dimensions] == x) entries.push_back({i, i, 1});
    }
    return *this;
  }

  /// The place of an unknown if all first components come first, then all second ones, and so on.
  Index by_component(Index i) const { return i % dimensions * (rows / dimensions) + i / dimensions; }

  int dimensions;
  Index rows;
  std::vector<double> coordinates;
  Triplets<double> entries;

 private:
  void join_if_adjacent(Index i, Index j) {
    const auto along = [&](Index d) {
      return coordinates[j * dimensions + d] - coordinates[i * dimensions + d];
    };
    for (int d = 0; d < dimensions; ++d) {
      if (std::abs(along(d)) > 1) return;
    }
    for (int k = 0; k < dimensions * dimensions; ++k) {
      const double value = along(k / dimensions) * along(k % dimensions);
      for (const auto& [from, to] : {std::pair(i, i), {j, j}, {i, j}, {j, i}})
        entries.push_back({from * dimensions + k / dimensions, to * dimensions + k % dimensions,
                           from == to ? value : -value});
    }
  }
};

/// The stiffness and mass matrix of elements on a line of unit cells.
struct LineElements {
  Index rows;
  Triplets<double> stiffness{};
  Triplets<double> mass{};

  /// K x M + M x K, for a square. place(i, j) numbers the product of two basis functions.
  template <class Place>
  Triplets<double> squared(const Place& place) const {
    Triplets<double> entries;
    for (const auto& k : stiffness) {
      for (const auto& m : mass) {
        entries.insert(entries.end(), {{place(k.row, m.row), place(k.column, m.column), k.value * m.value},
                                       {place(m.row, k.row), place(m.column, k.column), k.value * m.value}});
      }
    }
    return entries;
  }
};

/// Hat functions, each followed by the bubbles x (1 - x) and x (1 - x) (2 x - 1). The left end is held.
inline LineElements hierarchical_cubics(Index cells) {
  constexpr double stiffness[4][4] = {{1, 0, 0, -1}, {0, 1. / 3, 0, 0}, {0, 0, 1. / 5, 0}, {-1, 0, 0, 1}};
  constexpr double mass[4][4] = {{1. / 3, 1. / 12, -1. / 60, 1. / 6},
                                 {1. / 12, 1. / 30, 0, 1. / 12},
                                 {-1. / 60, 0, 1. / 210, 1. / 60},
                                 {1. / 6, 1. / 12, 1. / 60, 1. / 3}};
  LineElements line{3 * cells};
  for (Index k = 0; k < 16 * cells; ++k) {
    const Index row = k / 16 * 3 + k / 4 % 4 - 1;
    const Index column = k / 16 * 3 + k % 4 - 1;
    if (row < 0 || column < 0) continue;
    line.stiffness.push_back({row, column, stiffness[k / 4 % 4][k % 4]});
    line.mass.push_back({row, column, mass[k / 4 % 4][k % 4]});
  }
  return line;
}

/// The functions 1 and x in each cell, joined by the symmetric interior penalty method. Both ends are held
/// weakly.
inline LineElements discontinuous_linears(Index cells) {
  constexpr double penalty = 10;
  LineElements line{2 * cells};
  for (Index i = 0; i < line.rows; ++i) {
    line.stiffness.push_back({i, i, double(i % 2)});
    line.mass.insert(line.mass.end(), {{i, i, i % 2 == 0 ? 1 : 1. / 3}, {i, i ^ 1, 0.5}});
  }
  for (Index face = 0; face <= cells; ++face) {
    const Index first = std::max<Index>(2 * face - 2, 0);
    const Index end = std::min(2 * face + 2, line.rows);
    const auto jump = [&](Index i) { return i < 2 * face ? 1.0 : double(i % 2 - 1); };
    const auto mean_slope = [&](Index i) { return i % 2 == 0 ? 0 : 2 / double(end - first); };
    for (Index i = first; i < end; ++i) {
      for (Index j = first; j < end; ++j)
        line.stiffness.push_back(
            {i, j, penalty * jump(i) * jump(j) - mean_slope(i) * jump(j) - jump(i) * mean_slope(j)});
    }
  }
  return line;
}

}  // namespace lafem::test
