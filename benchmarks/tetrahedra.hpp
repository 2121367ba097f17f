// What the systems on unstructured meshes share.
#pragma once

#include "../applications/fem/gmsh.hpp"
#include "../applications/fem/space.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace lafem::bench {

using fem::Point;
using fem::operator+;
using fem::operator-;
using fem::operator*;
using Csr = SparseMatrixCSR<double>;

/// The box around a mesh.
struct Extent {
  explicit Extent(const fem::Mesh& mesh) {
    for (const Point& point : mesh.points) box.include(point);
    sides = box.high - box.low;
    axis = std::ranges::max_element(sides) - sides.begin();
  }

  double length() const { return sides[axis]; }

  /// From 0 to 1 along each side.
  Point relative(const Point& point) const {
    const Point offset = point - box.low;
    return {offset[0] / sides[0], offset[1] / sides[1], offset[2] / sides[2]};
  }

  /// The point's place on a Z-shaped curve through the box, with ten bits for each axis.
  unsigned morton_code(const Point& point) const {
    const Point steps = 1023 / length() * (point - box.low);
    unsigned code = 0;
    for (int bit = 0; bit < 30; ++bit) code |= (static_cast<unsigned>(steps[bit % 3]) >> bit / 3 & 1U) << bit;
    return code;
  }

  fem::Box box;
  Point sides{};
  Index axis = 0;  ///< of the longest side
};

inline fem::Mesh read_tetrahedra(const std::filesystem::path& file) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(file, std::ios::binary).rdbuf()))
    throw FileError(file.string() + " cannot be read");
  fem::Mesh mesh = fem::parse_gmsh(file, bytes.view());
  if (mesh.dimension != 3 || mesh.cells()[1].size() > 0)
    throw FileError(file.string() + " has cells other than tetrahedra");
  return mesh;
}

}  // namespace lafem::bench
