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

/// Trilinear elements on a box of equal cells, which is held where the first coordinate is least.
struct Brick {
  using Place = std::array<Index, 3>;

  /// Laplace's equation, for one component; or for three, elasticity with equal Lame constants.
  Triplets<double> matrix(int components) const {
    Triplets<double> entries;
    for (Index cell = 0; cell < cells[0] * cells[1] * cells[2]; ++cell) {
      const Place origin{cell / (cells[1] * cells[2]), cell / cells[2] % cells[1], cell % cells[2]};
      for (int pair = 0; pair < 64; ++pair) add_block(entries, origin, pair / 8, pair % 8, components);
    }
    return entries;
  }

  Index nodes() const { return cells[0] * (cells[1] + 1) * (cells[2] + 1); }

  Coordinates coordinates() const {
    Coordinates all{.dimensions = 3};
    for (Index node = 0; node < nodes(); ++node) {
      const Index line = node / (cells[2] + 1);
      const Place place{line / (cells[1] + 1), line % (cells[1] + 1), node % (cells[2] + 1)};
      for (int d = 0; d < 3; ++d) all.values.push_back(double(place[d]) * sides[d]);
    }
    return all;
  }

  Place cells;
  std::array<double, 3> sides{1, 1, 1};  ///< of a cell
  std::function<double(const Place& cell)> stiffness = [](const Place&) { return 1; };

 private:
  /// The integral over a cell of corner a's function, derived along i, times b's along j. Bit d of a corner
  /// is its place on axis d.
  double integral(int a, int i, int b, int j) const {
    double product = 1;
    for (int d = 0; d < 3; ++d) {
      const auto factor = [&](int corner, int axis) {
        return axis == d ? (2 * (corner >> d & 1) - 1) / sides[d] : 0.5;
      };
      const double overlap = ((a ^ b) >> d & 1) == 0 ? 1. / 3 : 1. / 6;
      product *= sides[d] * (i == d || j == d ? factor(a, i) * factor(b, j) : overlap);
    }
    return product;
  }

  void add_block(Triplets<double>& entries, const Place& origin, int a, int b, int components) const {
    const auto number = [&](int corner) {
      return ((origin[0] + (corner & 1) - 1) * (cells[1] + 1) + origin[1] + (corner >> 1 & 1)) *
                 (cells[2] + 1) +
             origin[2] + (corner >> 2);
    };
    if (number(a) < 0 || number(b) < 0) return;
    const double laplace = integral(a, 0, b, 0) + integral(a, 1, b, 1) + integral(a, 2, b, 2);
    for (int k = 0; k < components * components; ++k) {
      const int i = k / components;
      const int j = k % components;
      const double value =
          (i == j ? laplace : 0) + (components == 3 ? integral(a, i, b, j) + integral(a, j, b, i) : 0);
      entries.push_back({number(a) * components + i, number(b) * components + j, stiffness(origin) * value});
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
