#pragma once

#include "support/exported.hpp"

namespace lafem::test {

/// SUPG with linear triangles on the n x n inner nodes of the unit square, for a wind that circles its
/// centre.
inline Triplets<double> circling_flow(Index n, double diffusion) {
  const double h = 1 / double(n + 1);
  Triplets<double> entries;
  for (Index triangle = 0; triangle < 2 * (n + 1) * (n + 1); ++triangle) {
    // Its right angle is at (i, j), and its legs point forward or back.
    const Index back = triangle % 2;
    const Index step = 1 - 2 * back;
    const Index i = triangle / 2 % (n + 1) + back;
    const Index j = triangle / 2 / (n + 1) + back;
    const std::array<Index, 2> corners[] = {{i, j}, {i + step, j}, {i, j + step}};
    const double slope = double(step) / h;
    const std::array<double, 2> gradients[] = {{-slope, -slope}, {slope, 0}, {0, slope}};
    const double s = 2 * h * (double(i) + double(step) / 3) - 1;
    const double t = 2 * h * (double(j) + double(step) / 3) - 1;
    const std::array wind{2 * t * (1 - s * s), -2 * s * (1 - t * t)};
    const double tau = h / std::hypot(2 * std::hypot(wind[0], wind[1]), 12 * diffusion / h);
    const auto dot = [](const auto& u, const auto& v) { return u[0] * v[0] + u[1] * v[1]; };
    const auto number = [&](int corner) {
      const auto [x, y] = corners[corner];
      return std::min(x, y) < 1 || std::max(x, y) > n ? -1 : (y - 1) * n + x - 1;
    };
    for (int k = 0; k < 9; ++k) {
      const auto &test = gradients[k / 3], &trial = gradients[k % 3];
      if (number(k / 3) >= 0 && number(k % 3) >= 0)
        entries.push_back(
            {number(k / 3), number(k % 3),
             h * h / 2 *
                 (diffusion * dot(test, trial) + (1. / 3 + tau * dot(wind, test)) * dot(wind, trial))});
    }
  }
  return entries;
}

}  // namespace lafem::test
