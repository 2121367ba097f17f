#pragma once

#include "space.hpp"

#include <filesystem>

namespace lafem::fem {

/// Writes an assembled system into a folder in Matrix Market, with its constraints built in. With C the
/// projection onto the free unknowns, g the prescribed values and s the mean diagonal entry of each node, the
/// files hold C A C + s (I - C), C (b - A g) + s g, and C M C. Rows come in the order of the VTU file's
/// points. All is collective.
class SystemFiles {
 public:
  /// Writes A.mtx, the nodes' coordinates.mtx and, for a Gmsh mesh, their node_tags.mtx. The filter acts node
  /// by node.
  SystemFiles(std::filesystem::path folder, const Space& space, const GlobalMatrix<double>& a,
              const Filter& filter);

  /// These write b.mtx and M.mtx.
  void add_right_hand_side(const DenseVector<double>& b) const;
  void add_mass(const GlobalMatrix<double>& m) const;

 private:
  void write_nodes(const Space& space) const;

  std::filesystem::path folder_;
  Comm comm_;
  Partition rows_;

  // On the first rank; the others have empty ones.
  SparseMatrixCSR<double> a_;
  SparseMatrixCSR<double> free_;
  DenseVector<double> prescribed_;
  DenseVector<double> sizes_;
};

/// Where to write a system, if anywhere.
using SystemFolder = std::optional<std::string>;

}  // namespace lafem::fem
