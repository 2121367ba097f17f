#include <lafem/precond/unused_options.hpp>
#include <lafem/solver/option_traits.hpp>

#include <fmt/ranges.h>

namespace lafem::detail {

std::vector<std::string_view> unused_options(const SolveOptions& options, Preconditioner used) {
  using enum Preconditioner;
  const SolveOptions usual;
  const MultigridOptions& levels = options.multigrid;
  const auto uses = [&](Preconditioner kind) {
    return used == kind || (has_cycles(used) && (levels.smoother == kind || levels.coarse_solver == kind));
  };
  std::vector<std::string_view> names;
  const auto name_if = [&](bool is_given, std::string_view name) {
    if (is_given) names.push_back(name);
  };
  if (used != multigrid) {
    name_if(options.block_size > 1 && used != block_jacobi, "the block size");
    const bool is_hint = options.coordinates.is_hint && levels.near_null_space.empty();
    name_if(has_modes(options) && !is_hint, "the coordinates or near-null-space vectors");
    name_if(!levels.prolongations.empty(), "the prolongations");
    name_if(!levels.operators.empty(), "the levels' operators");
  }
  if (!has_cycles(used)) {
    name_if(!levels.precisions.empty(), "the levels' precisions");
    name_if(levels.cycle != usual.multigrid.cycle, "the cycle");
    name_if(levels.smoother != automatic, "the smoother");
    name_if(levels.degree != usual.multigrid.degree, "the smoother's degree");
    name_if(levels.strength != usual.multigrid.strength, "the strength");
    name_if(levels.coarse_rows != usual.multigrid.coarse_rows, "the number of coarse rows");
    name_if(levels.coarse_solver != automatic, "the coarse solver");
  }
  name_if(used != field_split && !options.fields.empty(), "the fields");
  name_if(used != field_split && options.schur_matrix, "the Schur matrix");
  name_if(used != auxiliary_space && options.gradient, "the gradient and its coordinates");
  name_if(!uses(chebyshev) && options.chebyshev_degree != usual.chebyshev_degree, "the Chebyshev degree");
  name_if(!uses(ilu) && options.drop_tolerance != usual.drop_tolerance, "the drop tolerance");
  name_if(!uses(ilu) && options.fill != usual.fill, "the fill");
  name_if(!uses(direct) && options.direct.ordering != Ordering::automatic, "the ordering");
  name_if(used != user && options.user_preconditioner, "the user's preconditioner");
  name_if((used == none || used == user) && options.preconditioner_matrix, "the preconditioning matrix");
  return names;
}

std::optional<std::string> unused_options_note(const SolveOptions& options, Preconditioner used) {
  const std::vector<std::string_view> names = unused_options(options, used);
  if (names.empty()) return std::nullopt;
  return fmt::format("unused with the preconditioner {}: {}", to_string(used), fmt::join(names, ", "));
}

}  // namespace lafem::detail
