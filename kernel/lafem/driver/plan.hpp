// What `automatic` means: a pure function from what is known of a system to the plans worth trying. Neither
// the clock nor the number of threads enters, so runs repeat.
#pragma once

#include <lafem/analysis/extent.hpp>
#include <lafem/analysis/facts.hpp>
#include <lafem/analysis/symmetry.hpp>
#include <lafem/precond/direct/cost.hpp>

namespace lafem::detail {

/// All that a choice rests on.
struct Situation {
  /// Of the matrix that the preconditioner is made from; but the symmetries and `one_sign` hold for both.
  MatrixFacts facts;
  bool has_entries = true;
  bool has_diagonal = true;  ///< one that Jacobi can invert
  bool has_modes = false;    ///< whether multigrid is given a near null space
  bool has_fields = false;   ///< whether the options give them, or a Schur matrix
  int ranks = 1;
  bool iterates_on_gpu = false;
  bool factors_on_gpu = false;
  bool pivots_on_host = false;  ///< whether factors on the host would be MUMPS's, and not lafem's own

  // These take time to find out, and so are filled in only when a choice hangs on them.
  std::optional<Extent> extent{};
  bool has_local_null_vectors = false;  ///< nearly, as curl-curl; known from the extent or a gradient
  double softness = 0;                  ///< the mean_inverse_eigenvalue(), or 0 if it is not known
  std::optional<DirectCost> factors{};
  bool can_factor = true;

  bool may_be_definite() const { return facts.hermitian && facts.one_sign; }
  bool is_saddle_point() const { return has_entries && facts.field_rows.size() == 2 && !facts.is_complex; }
  bool is_complex_symmetric() const { return facts.symmetric && !facts.hermitian; }
  bool is_scalar_flow() const {
    return has_entries && !facts.hermitian && facts.one_sign && !facts.is_complex && facts.block_size == 1 &&
           facts.convection > weak_convection;
  }
  bool may_be_solid() const {
    return has_entries && may_be_definite() && (facts.block_size == 2 || facts.block_size == 3);
  }
};

struct Plan {
  Method method;
  Preconditioner preconditioner;
  double drop_tolerance = 0;
  double fill = 0;

  /// Whether ILU takes all ranks' rows, since the blocks that they own might be singular.
  bool gathers = false;

  /// Whether nothing tells that it converges, so that it is taken only when all others have failed.
  bool is_last_resort = false;

  friend bool operator==(const Plan&, const Plan&) = default;

  /// "cg with amg"
  std::string text() const;
};

inline bool needs_symmetry(Method method) {
  return method == Method::cg || method == Method::pipelined_cg || method == Method::minres;
}

/// For a matrix with local null vectors, whose options lack the gradient.
inline constexpr const char* advice_on_edge_elements =
    "if these are edge elements, the option gradient with the option coordinates allows the preconditioner "
    "auxiliary, which is much quicker on large meshes";

struct Choice {
  std::vector<Plan> plans;       ///< in the order in which they are tried; at least one
  std::string reason;            ///< why the first is first
  bool hangs_on_extent = false;  ///< whether the situation's extent, which it lacks, could change that
};

/// What the options fix stays fixed.
Choice choose(const Situation& situation, const SolveOptions& options);

}  // namespace lafem::detail
