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

enum class Method {
  automatic,
  cg,            ///< for Hermitian definite matrices; block CG for many right-hand sides
  pipelined_cg,  ///< the same with one reduction in each iteration
  minres,        ///< for Hermitian matrices, with a definite preconditioner
  bicgstab,
  gmres,  ///< flexible, and restarted
  cocg,   ///< for complex symmetric matrices, with a preconditioner that is symmetric too
};

enum class Preconditioner {
  automatic,
  none,
  jacobi,
  block_jacobi,
  chebyshev,  ///< a polynomial in Jacobi's
  ilu0,
  ilu,        ///< with a threshold and pivoting, for matrices with zeros on the diagonal
  multigrid,  ///< algebraic, below any levels that are given
  user,
  direct,           ///< a sparse Cholesky, LDL^T or LU factorisation
  field_split,      ///< for saddle points: multigrid on each field, and an approximate Schur complement
  auxiliary_space,  ///< for edge elements, from the options `gradient` and `coordinates`
};

/// The format of the matrix's values while iterating. With `single` or a 16-bit one, vectors are in single
/// precision. The result is held to the same tolerance, and a format that proves too narrow is widened.
enum class Precision {
  mixed,  ///< whatever should be quickest
  full,
  single,
  half,
  bfloat16,
  fixed16,
};

/// How work in a narrow format reaches double precision.
enum class Correction {
  reliable_updates,  ///< CG goes on from the true residual with its direction kept; other methods refine
  refinement,        ///< each correction is solved for afresh
};

enum class Cycle { v, w, f };

struct MultigridOptions {
  Cycle cycle = Cycle::v;

  /// Of the Chebyshev smoother before and after each coarse correction; 0 lets it rise with the level.
  int degree = 0;

  /// A coupling is strong from this share of the largest on.
  double strength = 0.3;

  /// A level with at most so many rows is solved by a dense inverse.
  Index coarse_rows = 200;

  /// For each level from the finest on; the last holds for the rest. With none, `precision` decides.
  std::vector<Precision> precisions{};

  /// Vectors on the host that A nearly annihilates, such as rigid_body_modes. With none, a constant for each
  /// of a node's unknowns. If you give levels, they are for the coarsest of those, where aggregation starts.
  std::vector<std::vector<double>> near_null_space{};

  /// Your own levels: each matrix takes a level to the next finer, the finest first. With no restrictions,
  /// the conjugate transposes serve. Coarse matrices are Galerkin products.
  std::vector<AnyOperator> prolongations{};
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
  automatic,
  minimum_degree,     ///< quick to find, and good enough for small and two-dimensional systems
  nested_dissection,  ///< slower to find, for less work in each factorisation
};

struct DirectOptions {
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
  std::vector<double> values{};
  int dimensions = 0;  ///< 2 or 3; 0 if there are none
};

struct SolveOptions {
  /// The bound on the true relative residual |b - A x| / |b|, which is recomputed in double precision. The
  /// residual has to be small with the rows scaled to like size too.
  double tolerance = 1e-8;
  Index max_iterations = 100000;
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  Precision precision = Precision::mixed;

  /// Called for each iteration, perhaps a few later, with the method's own estimate of the relative residual.
  /// It may throw, which ends the solve.
  std::function<void(Index iteration, double estimate)> progress{};

  /// Constraints: x is kept a filtered solution, and residuals are filtered as defects.
  Filter filter{};

  /// The unknowns at each node, for block Jacobi and multigrid; 0 takes a BCSR matrix's, or else finds them.
  int block_size = 0;

  MultigridOptions multigrid{};
  Correction correction = Correction::reliable_updates;

  /// GMRES: the iterations between restarts, and the format of its basis. `mixed` is that of its other
  /// vectors, and it is never wider than those. With field splitting, 50 stands for 120 unless the matrix is
  /// Hermitian.
  int restart = 50;
  Precision basis = Precision::mixed;

  int chebyshev_degree = 4;

  /// Preconditioner::ilu drops entries below this share of their row's largest, and keeps at most `fill`
  /// times as many as A has.
  double drop_tolerance = 1e-4;
  double fill = 10;

  /// Your own, made of the parts in lafem::precond or of a function: it sets y to about A^-1 x.
  std::optional<AnyOperator> user_preconditioner{};

  /// A matrix to build the preconditioner from in place of A, such as a low-order one for a matrix-free A.
  std::optional<AnyOperator> preconditioner_matrix{};

  DirectOptions direct{};

  /// Called before each stage of a set-up, with a few words on it, also when a solve changes its method. It
  /// may throw, which ends the set-up. A stage that has begun, such as a factorisation, runs to its end.
  std::function<void(std::string_view stage)> setup_progress{};

  /// They give multigrid the block size and the rigid-body modes, which it otherwise finds from the matrix.
  /// The unknowns may come node by node, or component by component. If you give levels, these are the nodes
  /// of the coarsest of those. With a `gradient`, they are the vertices that its columns stand for.
  Coordinates coordinates{};

  /// The number of each row's field, on the host and in any order of the rows; the multipliers of a saddle
  /// point, such as the pressure, have the highest. Without them the fields are found from the diagonal.
  std::vector<int> fields{};

  /// About the Schur complement of the last field, with either sign, such as the pressure's mass matrix. Its
  /// rows are that field's, in their order.
  std::optional<AnyOperator> schur_matrix{};

  /// For lowest-order edge elements: a row for each edge, with -1 and 1 in the columns of its two vertices.
  std::optional<AnyOperator> gradient{};
};

/// The names that the command line and its JSON use.
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Precision precision);
std::string_view to_string(Correction correction);
std::string_view to_string(Cycle cycle);
std::string_view to_string(Ordering ordering);

/// An option that can be set from text, for command lines and configuration files. Grows only at the end.
struct OptionDescription {
  std::string name;    ///< "tol", "solver", ...
  std::string values;  ///< "auto|cg|...", or "N"
  std::string help;
};
std::vector<OptionDescription> describe_options();

/// Throws ArgumentError, listing what there is, for an unknown name or value.
void set_option(SolveOptions& options, std::string_view name, std::string_view value);

}  // namespace lafem
