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
  std::optional<int> modes;
};

/// Free vibrations: K u = (2 pi f)^2 M u.
struct Vibrations {
  EigenResult<double> result;
  std::vector<double> frequencies;  ///< f, in cycles per unit of time
  std::vector<Field> shapes;        ///< with u^T M u = 1
  Index unknowns = 0;
  Index nonzeros = 0;
  double assembly_seconds = 0;
};

/// Small displacements of an isotropic solid; in two dimensions, plane strain.
class Elasticity {
 public:
  /// Throws ArgumentError if the data do not fit the mesh.
  Elasticity(const Mesh& mesh, const ElasticityData& data);

  int unknowns_at_node() const { return static_cast<int>(gravity_.size()); }

  /// These find the static displacement, and the lowest modes of free vibration. Both are collective.
  Solution solve(const Space& space, SolveOptions options, const SystemFolder& folder = {}) const;
  Vibrations vibrate(const Space& space, int modes, SolveOptions options,
                     const SystemFolder& folder = {}) const;

 private:
  /// Gives the options the filter and the levels that the supports ask for, and returns what those leave
  /// free.
  FreeMotions support(const Space& space, SolveOptions& options) const;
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
