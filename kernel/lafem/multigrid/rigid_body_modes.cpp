#include <lafem/multigrid/modes.hpp>
#include <lafem/multigrid/rigid_body_modes.hpp>
#include <lafem/util/fail.hpp>

#include <array>

namespace lafem {

std::vector<std::vector<double>> rigid_body_modes(const Context& context, std::span<const double> coordinates,
                                                  int dimensions) {
  return detail::together(context, [&] {
    if ((dimensions != 2 && dimensions != 3) || coordinates.size() % dimensions != 0)
      detail::fail(
          "rigid_body_modes: {} coordinates are not those of nodes in {} dimensions, which must be 2 or 3",
          coordinates.size(), dimensions);
    const std::array<double, 3> centre = detail::centre_of_rotation(context, coordinates, dimensions);

    std::vector modes(dimensions == 2 ? 3 : 6, std::vector<double>(coordinates.size()));
    for (std::size_t node = 0; node < coordinates.size(); node += dimensions) {
      for (int d = 0; d < dimensions; ++d) {
        modes[d][node + d] = 1;
        if (dimensions + d == std::ssize(modes)) continue;
        const int e = (d + 1) % dimensions;
        modes[dimensions + d][node + d] = centre[e] - coordinates[node + e];
        modes[dimensions + d][node + e] = coordinates[node + d] - centre[d];
      }
    }
    return modes;
  });
}

std::vector<std::vector<double>> rigid_body_modes(std::span<const double> coordinates, int dimensions) {
  return rigid_body_modes(Context(Backend::generic), coordinates, dimensions);
}

}  // namespace lafem
