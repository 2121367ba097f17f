#pragma once

#include "assembly.hpp"
#include "solution.hpp"

namespace lafem::fem {

/// As the command line has them.
struct PoissonData {
  std::vector<std::string> dirichlet;
  std::vector<std::string> neumann;
  std::vector<std::string> coefficients;
  std::optional<std::string> source;
  std::optional<std::string> exact;
};

/// -div(k grad u) = f, with u or k du/dn given on the boundary.
class Poisson {
 public:
  /// Throws ArgumentError if the data do not fit the mesh.
  Poisson(const Mesh& mesh, const PoissonData& data);

  static int unknowns_at_node() { return 1; }

  /// Collective.
  Solution solve(const Space& space, SolveOptions options, const SystemFolder& folder = {}) const;

 private:
  Filter fix_values(const Space& space, std::vector<char>& is_fixed) const;
  double l2_error(const Space& space, const Expression& exact, const std::vector<double>& u,
                  double measure) const;

  std::vector<std::pair<Selection, Expression>> dirichlet_;
  Piecewise neumann_;
  Piecewise coefficient_;
  Piecewise source_;
  std::optional<Expression> exact_;
};

}  // namespace lafem::fem
