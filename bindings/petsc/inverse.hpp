#pragma once

#include "operands.hpp"

#include <petscksp.h>

namespace lafem::petsc {

/// What one application of the PC does.
enum class Action {
  automatic,  ///< a cycle within a Krylov method, and else a solve
  cycle,      ///< one application of a preconditioner, which is a fixed linear operator
  solve,      ///< the whole system, to the tolerance
};

struct Settings {
  SolveOptions options;
  Backend backend = Backend::automatic;
  Action action = Action::automatic;
  bool has_tolerance = false;
};

/// What stands behind a PC of the type lafem. PETSc names the outer method only when a solve starts, and that
/// decides between a solver and a preconditioner; so PCSetUp takes the matrix, and the first solve sets up.
/// All is collective.
class Inverse {
 public:
  /// The plug-in calls this before each set-up. If the pattern is the same, the earlier set-up is refreshed.
  void take_matrix(Mat a, bool has_same_pattern);

  /// Before each application. A program that reuses the preconditioner may have changed the arrays that this
  /// works in. Then it sets up once more, for the present Mat, and keeps copies from then on.
  void keep_matrix(Mat a);

  /// The KSP that calls from now on, or null until one is known. PETSc may set up after it has named that.
  void serve(KSP outer);

  /// y = M x, or M^T x. Returns why it has failed, if the matrix's values are to blame.
  PCFailedReason apply(Vec y, Vec x, bool transposed);

  void forget_set_up();
  void forget_matrix();

  /// These give the lines that -ksp_view prints, and the message of the latest failure.
  std::vector<std::string> describe() const;
  const std::string& failure() const { return failure_; }

  Settings settings;

  /// As the program has given them: a row for each node or unknown of a solid, or for each vertex of the
  /// gradient.
  Coordinates coordinates;
  OwnedMat gradient;

 private:
  /// What the outer method asks of a set-up.
  struct Role {
    bool solves = true;
    bool bears_rounding = true;  ///< whether it converges with a preconditioner in single precision
    Method method = Method::automatic;

    friend bool operator==(const Role&, const Role&) = default;
  };

  struct SetUp {
    std::optional<Solver<Entry>> solver;
    std::optional<precond::Part<Entry>> part;
    bool is_stale = false;
  };

  void describe_matrix(Mat a);
  SolveOptions options_for_role() const;
  SetUp& set_up(bool transposed);
  PCFailedReason solve(Solver<Entry>& solver, DenseVector<Entry>& y, const DenseVector<Entry>& x);

  std::unique_ptr<Matrix> matrix_;
  bool may_share_ = true;
  SolveOptions structure_;  // what the Mat and the program say of the unknowns
  Role role_;
  Role set_up_for_;
  double outer_tolerance_ = 1;
  std::array<SetUp, 2> set_ups_;  // of A and of its transpose
  int set_up_count_ = 0;
  int refresh_count_ = 0;
  std::optional<SolveResult> latest_;
  std::string failure_;
};

}  // namespace lafem::petsc
