#pragma once

#include <lafem/container/filter.hpp>
#include <lafem/container/sparse/linear_operator.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lafem {

// Enumerations and option structs grow only at the end. What `automatic` picks may change between releases.

/// The Krylov method of a Solver.
enum class Method {
  automatic,  ///< The Solver chooses from the matrix, and may change its choice.
  cg,         ///< Conjugate gradients, for Hermitian definite matrices; block CG for many right-hand sides.
  pipelined_cg,  ///< Conjugate gradients with one reduction in each iteration.
  minres,        ///< MINRES, for Hermitian matrices, with a definite preconditioner.
  bicgstab,      ///< BiCGStab, for any matrix, with a short recurrence.
  gmres,         ///< Flexible, restarted GMRES, for any matrix.
  cocg,          ///< COCG, for complex symmetric matrices, with a preconditioner that is symmetric too.
};

/// The preconditioner of a Solver. Most are also operators of their own, in the namespace precond.
enum class Preconditioner {
  automatic,        ///< The Solver chooses from the matrix, and may change its choice.
  none,             ///< The method runs on the matrix alone.
  jacobi,           ///< The inverse of the diagonal D.
  block_jacobi,     ///< The inverses of the blocks of `block_size` on the diagonal.
  chebyshev,        ///< A polynomial in D^-1 A, times D^-1.
  ilu0,             ///< Incomplete LU factors on the matrix's pattern.
  ilu,              ///< Incomplete LU with a threshold and pivoting, which takes zeros on the diagonal.
  multigrid,        ///< One cycle of algebraic multigrid, below any levels that are given.
  user,             ///< The operator in the option `user_preconditioner`.
  direct,           ///< A sparse Cholesky, LDL^T or LU factorisation.
  field_split,      ///< For saddle points: multigrid on each field, and an approximate Schur complement.
  auxiliary_space,  ///< For edge elements, from the options `gradient` and `coordinates`.
};

/// The format of the matrix's values while iterating. With `single` or a 16-bit one, vectors are in single
/// precision. The result is held to the same tolerance, and a format that proves too narrow is widened.
enum class Precision {
  mixed,     ///< The Solver takes whatever should be quickest.
  full,      ///< Values and vectors are in double precision.
  single,    ///< Values and vectors are in single precision.
  half,      ///< The values are stored as Half.
  bfloat16,  ///< The values are stored as BFloat16.
  fixed16,   ///< The values are stored as scaled 16-bit integers.
};

/// How work in a narrow format reaches double precision.
enum class Correction {
  reliable_updates,  ///< CG goes on from the true residual with its direction kept; other methods refine.
  refinement,        ///< Each correction is solved for afresh.
};

/// How often a multigrid cycle visits each coarser level.
enum class Cycle {
  v,  ///< Each level visits the next coarser once.
  w,  ///< Each level visits the next coarser twice.
  f   ///< An F-cycle on the next coarser level is followed by a V-cycle, which is not quite symmetric.
};

/// The settings of multigrid, also where it serves inside another preconditioner.
struct MultigridOptions {
  /// The order in which a cycle visits the levels.
  Cycle cycle = Cycle::v;

  /// The degree of the Chebyshev smoother before and after each coarse correction; 0 lets it rise with the
  /// level.
  int degree = 0;

  /// A coupling is strong from this share of the largest on.
  double strength = 0.3;

  /// A level with at most so many rows is solved by a dense inverse.
  Index coarse_rows = 200;

  /// The precision of each level from the finest on; the last holds for the rest. With none, `precision`
  /// decides.
  std::vector<Precision> precisions{};

  /// Vectors on the host that A nearly annihilates, such as rigid_body_modes. With none, a constant for each
  /// of a node's unknowns. If you give levels, they are for the coarsest of those, where aggregation starts.
  std::vector<std::vector<double>> near_null_space{};

  /// Your own levels: each matrix takes a level to the next finer, the finest first. Coarse matrices are
  /// Galerkin products.
  std::vector<AnyOperator> prolongations{};

  /// One matrix for each prolongation, for the way back. With none, the conjugate transposes serve.
  std::vector<AnyOperator> restrictions{};

  /// The matrices of your own levels below the finest, one for each prolongation, in place of the Galerkin
  /// products. Then the transfers may be matrix-free, and so may these if they give their diagonals.
  std::vector<AnyOperator> operators{};

  /// Another preconditioner as the smoother, in `degree` damped steps; `automatic` is Chebyshev's.
  Preconditioner smoother = Preconditioner::automatic;

  /// Another preconditioner for the coarsest level, such as `direct`; `automatic` is a dense inverse.
  Preconditioner coarse_solver = Preconditioner::automatic;
};

/// How a direct solver orders the unknowns to keep its factors sparse.
enum class Ordering {
  automatic,          ///< The direct solver chooses by the matrix.
  minimum_degree,     ///< Minimum degree is quick, and good enough for small and two-dimensional systems.
  nested_dissection,  ///< Nested dissection is slower to find, and leaves less work in each factorisation.
};

/// The settings of the sparse direct solver.
struct DirectOptions {
  /// The order in which the unknowns are eliminated.
  Ordering ordering = Ordering::automatic;

  /// The bytes that a factorisation may take, over all ranks; 0 stands for all that is available.
  double memory_limit = 0;

  /// Whether precond::direct takes a singular matrix, and then is a generalised inverse. A Solver always
  /// does.
  bool allow_singular = false;
};

/// Where a solid's nodes are, on the host: x, y and perhaps z of one node after the other. Under MPI, each
/// rank gives those of its own nodes.
struct Coordinates {
  std::vector<double> values{};  ///< Each node has `dimensions` numbers here.
  int dimensions = 0;            ///< It is 2 or 3, or 0 if there are no coordinates.

  /// Whether they are given only in case multigrid is chosen. Then no note says that they went unused.
  bool is_hint = false;
};

/// All settings of a Solver and of the parts in precond. With the defaults, the Solver chooses by itself.
/// Grows only at the end.
struct SolveOptions {
  /// The bound on the true relative residual |b - A x| / |b|, which is recomputed in double precision. The
  /// residual has to be small with the rows scaled to like size too.
  double tolerance = 1e-8;

  /// The limit on the iterations of one solve, summed over all that is tried.
  Index max_iterations = 100000;

  /// The Krylov method. One that you name stays fixed.
  Method method = Method::automatic;

  /// The preconditioner. One that you name stays fixed.
  Preconditioner preconditioner = Preconditioner::automatic;

  /// The format in which the iteration starts. It does not change the accuracy of the result.
  Precision precision = Precision::mixed;

  /// Called for each iteration, perhaps a few later, with the method's own estimate of the relative residual.
  /// It may throw, which ends the solve.
  std::function<void(Index iteration, double estimate)> progress{};

  /// Constraints: x is kept a filtered solution, and residuals are filtered as defects.
  Filter filter{};

  /// The unknowns at each node, for block Jacobi and multigrid; 0 takes a BCSR matrix's, or else finds them.
  int block_size = 0;

  /// The settings of multigrid, wherever the preconditioner uses it.
  MultigridOptions multigrid{};

  /// How an iteration in a narrow format reaches the tolerance.
  Correction correction = Correction::reliable_updates;

  /// The iterations of GMRES between restarts. With field splitting, 50 stands for 120 unless the matrix is
  /// Hermitian.
  int restart = 50;

  /// The format of GMRES's basis. `mixed` is that of its other vectors, and it is never wider than those.
  Precision basis = Precision::mixed;

  /// The degree of the polynomial of Preconditioner::chebyshev, from 1 to 1000.
  int chebyshev_degree = 4;

  /// Preconditioner::ilu drops entries below this share of their row's largest.
  double drop_tolerance = 1e-4;

  /// Preconditioner::ilu keeps at most this many times as many entries as A has.
  double fill = 10;

  /// Your own preconditioner, made of the parts in lafem::precond or of a function: it sets y to about A^-1
  /// x.
  std::optional<AnyOperator> user_preconditioner{};

  /// A matrix to build the preconditioner from in place of A, such as a low-order one for a matrix-free A.
  std::optional<AnyOperator> preconditioner_matrix{};

  /// The settings of the direct solver, wherever the preconditioner uses it.
  DirectOptions direct{};

  /// Called before each stage of a set-up, with a few words on it, also when a solve changes its method. It
  /// may throw, which ends the set-up. A stage that has begun, such as a factorisation, runs to its end.
  std::function<void(std::string_view stage)> setup_progress{};

  /// The nodes' coordinates give multigrid the block size and the rigid-body modes, which it otherwise finds
  /// from the matrix. The unknowns may come node by node, or component by component. If you give levels,
  /// these are the nodes of the coarsest of those. With a `gradient`, they are the vertices that its columns
  /// stand for.
  Coordinates coordinates{};

  /// The number of each row's field, on the host and in any order of the rows; the multipliers of a saddle
  /// point, such as the pressure, have the highest. Without them the fields are found from the diagonal.
  std::vector<int> fields{};

  /// A matrix that is about the Schur complement of the last field, with either sign, such as the pressure's
  /// mass matrix. Its rows are that field's, in their order.
  std::optional<AnyOperator> schur_matrix{};

  /// The discrete gradient of lowest-order edge elements: a row for each edge, with -1 and 1 in the columns
  /// of its two vertices.
  std::optional<AnyOperator> gradient{};

  /// Whether you know that the matrix has a null space, as that of a body without supports has. Then no note
  /// says so. A right-hand side that no x fits still gives the status `singular`.
  bool expect_singular = false;
};

/// The name of the value on the command line and in its JSON, which set_option() takes too.
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Precision precision);
std::string_view to_string(Correction correction);
std::string_view to_string(Cycle cycle);
std::string_view to_string(Ordering ordering);

/// An option that can be set from text, for command lines and configuration files. Grows only at the end.
struct OptionDescription {
  std::string name;    ///< set_option() takes this name, such as "tol" or "solver".
  std::string values;  ///< The values that the option takes, such as "auto|cg|..." or "N".
  std::string help;    ///< This line explains the option to users.
};

/// Lists all options that set_option() takes.
std::vector<OptionDescription> describe_options();

/// Sets one option from text, as the command line does. Throws ArgumentError, listing what there is, for an
/// unknown name or value.
void set_option(SolveOptions& options, std::string_view name, std::string_view value);

}  // namespace lafem
