#pragma once

#include "assembly.hpp"
#include "solution.hpp"

namespace lafem::fem {

/// As the command line has them.
struct ElasticityData {
  std::vector<std::string> materials;
  std::vector<std::string> clamps;
  std::vector<std::string> slips;
  std::vector<std::string> tractions;
  std::optional<std::string> gravity;
};

/// Small displacements of an isotropic solid; in two dimensions, plane strain.
class Elasticity {
 public:
  /// Throws ArgumentError if the data do not fit the mesh.
  Elasticity(const Mesh& mesh, const ElasticityData& data);

  int unknowns_at_node() const { return static_cast<int>(gravity_.size()); }

  /// Collective.
  Solution solve(const Space& space, SolveOptions options) const;

 private:
  void set_materials(const Mesh& mesh, const std::vector<std::string>& materials);
  DenseVector<double> load(const Space& space, const Assembly& cells,
                           const DenseVector<double>& coordinates) const;
  Field von_mises(const Space& space, const std::vector<double>& u) const;

  Piecewise lambda_;
  Piecewise mu_;
  Piecewise density_;
  Selection clamped_;
  Selection slipping_;
  std::vector<Piecewise> traction_;
  std::vector<double> gravity_;
};

}  // namespace lafem::fem
