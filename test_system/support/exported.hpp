// Systems in the forms that finite-element codes export.
#pragma once

#include "support/dense_oracle.hpp"
#include "support/solving.hpp"

#include <lafem/util/random.hpp>

#include <numeric>

namespace lafem::test {

/// 0 ... count - 1 in a random order that is always the same.
inline std::vector<Index> shuffled_numbers(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::sort(numbers, {}, [](Index i) { return detail::random_bits(i); });
  return numbers;
}

/// How a row prescribes its unknown.
struct BoundaryForm {
  const char* name;
  double diagonal = 1;
  bool is_penalty = false;  ///< the diagonal is added to the equation, and does not replace it
  bool keeps_columns = true;
};

inline constexpr BoundaryForm cleared_columns{"identity, columns cleared", 1, false, false};
inline constexpr BoundaryForm boundary_forms[] = {cleared_columns,
                                                  {"identity"},
                                                  {"tiny identity", 1e-12},
                                                  {"negative identity", -2e11},
                                                  {"penalty 1e8", 1e8, true},
                                                  {"penalty 1e15", 1e15, true},
                                                  {"penalty 1e30", 1e30, true},
                                                  {"penalty 1e40", 1e40, true}};

/// Prescribes the unknowns of the left and right edge of an n x n grid.
inline Triplets<double> with_boundary(Triplets<double> entries, Index n, const BoundaryForm& form) {
  const auto is_fixed = [&](Index i) { return i % n == 0 || i % n == n - 1; };
  std::erase_if(entries, [&](const Triplet<double>& entry) {
    return !form.is_penalty && (is_fixed(entry.row) || (!form.keeps_columns && is_fixed(entry.column)));
  });
  for (Index i = 0; i < n * n; ++i) {
    if (is_fixed(i)) entries.push_back({i, i, form.diagonal});
  }
  return entries;
}

/// Diffusion on an n x n grid with nothing prescribed. The coefficient lies between 0.5 and 2.5.
inline Triplets<double> free_grid(Index n) { return grid_operator<double>(n, 0, 0, true); }

/// With its left and right edge prescribed, its eigenvalues lie between 0.5 (pi / n)^2 and 20.
inline double condition_of_grid(Index n) { return 4.1 * double(n * n); }

/// The unknown i becomes place(i), or is dropped if that is negative.
template <class Place>
Triplets<double> renumbered(const Triplets<double>& entries, const Place& place) {
  Triplets<double> moved;
  for (const auto& [row, column, value] : entries) {
    if (place(row) >= 0 && place(column) >= 0) moved.push_back({place(row), place(column), value});
  }
  return moved;
}

/// The second block is placed after the first's rows.
inline Triplets<double> side_by_side(Triplets<double> first, Index rows, const Triplets<double>& second) {
  for (const auto& [row, column, value] : second) first.push_back({rows + row, rows + column, value});
  return first;
}

/// Springs along the edges and both diagonals of a grid in the plane, with nothing held: two unknowns at a
/// node, and two translations and a rotation in the null space.
inline Triplets<double> free_truss(Index width, Index height) {
  Triplets<double> entries;
  for (Index node = 0; node < width * height; ++node) {
    for (const auto& [dx, dy] : {std::pair<Index, Index>{1, 0}, {0, 1}, {1, 1}, {-1, 1}}) {
      const Index x = node % width + dx;
      const Index other = node + dx + dy * width;
      for (Index k = 0; x >= 0 && x < width && other < width * height && k < 4; ++k) {
        const auto value = double((k / 2 == 0 ? dx : dy) * (k % 2 == 0 ? dx : dy));
        entries.insert(entries.end(), {{2 * node + k / 2, 2 * node + k % 2, value},
                                       {2 * other + k / 2, 2 * other + k % 2, value},
                                       {2 * node + k / 2, 2 * other + k % 2, -value},
                                       {2 * other + k / 2, 2 * node + k % 2, -value}});
      }
    }
  }
  return entries;
}

/// Ties one more unknown, weakly, to every `step`th of the others.
inline Triplets<double> with_hub(Triplets<double> entries, Index rows, Index step) {
  for (Index i = 0; i < rows; i += step)
    entries.insert(entries.end(), {{i, i, 1e-4}, {rows, rows, 1e-4}, {i, rows, -1e-4}, {rows, i, -1e-4}});
  return entries;
}

}  // namespace lafem::test
