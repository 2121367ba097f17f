// The mesh of the later examples: the unit square in n x n squares, each cut into two linear triangles.
#pragma once

#include <lafem/lafem.hpp>

#include <vector>

/// The rows first ... end - 1 of those squares, with their own nodes.
struct Square {
  Square(int n, int first, int end) {
    for (int y = first; y <= end; ++y) {
      for (int x = 0; x <= n; ++x) {
        const auto node = static_cast<int>(ids.size());
        ids.push_back(y * (n + 1) + x);
        coordinates.insert(coordinates.end(), {double(x) / n, double(y) / n, 0});
        if (x % n == 0 || y % n == 0) boundary.push_back(node);
        if (x < n && y < end)
          triangles.insert(triangles.end(), {node, node + 1, node + n + 2, node, node + n + 2, node + n + 1});
      }
    }
  }
  explicit Square(int n) : Square(n, 0, n) {}

  lafem::Index size() const { return std::ssize(ids); }

  /// The three functions at the middles of the edges.
  static lafem::ReferenceElement linear_triangle() {
    return {.dimensions = 2,
            .weights = {1 / 6.0, 1 / 6.0, 1 / 6.0},
            .values = {0.5, 0.5, 0, 0, 0.5, 0.5, 0.5, 0, 0.5},
            .derivatives = {-1, -1, 1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1, -1, 1, 0, 0, 1}};
  }

  std::vector<int> ids;
  std::vector<double> coordinates;
  std::vector<int> triangles;
  std::vector<int> boundary;
};
