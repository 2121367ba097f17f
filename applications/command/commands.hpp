// The subcommands of lafem. Each takes its parsed arguments, and returns the exit status or throws.
#pragma once

#include "../fem/elasticity.hpp"
#include "../fem/poisson.hpp"

#include <lafem/lafem.hpp>

#include <optional>
#include <string>
#include <vector>

namespace lafem::command {

enum ExitStatus { success = 0, not_converged = 1, bad_input = 2, resource_failure = 3 };

/// What all commands that solve have in common.
struct SolverArguments {
  SolveOptions options;
  Backend backend = Backend::automatic;
  bool json = false;
  bool has_tolerance = false;  ///< of the user's, which then has to be met

  template <class Result>
  bool accepts(const Result& result) const {
    return has_tolerance ? result.converged() : result.solved();
  }
};

/// The files that describe a matrix to its preconditioner.
struct SideFiles {
  std::optional<std::string> coordinates;
  std::optional<std::string> near_null_space;
  std::optional<std::string> preconditioner_matrix;
  std::vector<std::string> prolongations;
  std::optional<std::string> fields;
  std::optional<std::string> schur_matrix;
  std::optional<std::string> gradient;

  /// All of them, after some others.
  std::vector<std::optional<std::string>> after(std::vector<std::optional<std::string>> files) const {
    files.insert(files.end(),
                 {coordinates, near_null_space, preconditioner_matrix, fields, schur_matrix, gradient});
    files.insert(files.end(), prolongations.begin(), prolongations.end());
    return files;
  }
};

struct SolveArguments {
  std::optional<std::string> matrix;
  std::optional<std::string> problem;
  std::optional<std::string> rhs;
  std::optional<std::string> out;
  SideFiles side;
  SolverArguments solver;
};

struct EigenArguments {
  std::string matrix;
  std::optional<std::string> mass;
  std::optional<std::string> out;
  Index count = EigenOptions{}.count;
  std::optional<double> near;
  SideFiles side;
  SolverArguments solver;
};

/// What the finite-element commands have in common.
struct MeshArguments {
  std::optional<std::string> mesh;
  std::optional<std::string> out;
  std::optional<std::string> system;
  int refinements = 0;
  std::optional<int> order;
  SolverArguments solver;
};

struct ConvertArguments {
  std::string in;
  std::string out;
};

struct InfoArguments {
  std::optional<std::string> file;
  bool json = false;
};

/// Those that take a Comm are collective; the others run on its first rank.
ExitStatus run(const SolveArguments& arguments, const Comm& world);
ExitStatus run(const EigenArguments& arguments, const Comm& world);
ExitStatus run(const MeshArguments& arguments, fem::PoissonData data, const Comm& world);
ExitStatus run(const MeshArguments& arguments, fem::ElasticityData data, const Comm& world);
ExitStatus run(const ConvertArguments& arguments);
ExitStatus run(const InfoArguments& arguments);

}  // namespace lafem::command
