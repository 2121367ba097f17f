#include <lafem/analysis/balance.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/driver/precisions.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/solver/option_traits.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lafem::detail {
namespace {

using enum Preconditioner;

/// Where the rows differ in size by more, the small ones have next to no share in the residual's norm.
constexpr double widest_unweighted_spread = 0x1p20;

/// Whether an operator consists of parts alone, and they all work on vectors in single precision.
bool suits_single(const Operator& m) {
  if (const auto* const part = dynamic_cast<const PartOperator*>(&m)) return part->suits_single();
  return !m.operands.empty() &&
         std::ranges::all_of(m.operands, [](const auto& operand) { return suits_single(*operand); });
}

/// 16-bit values keep the row sums, which is all that matters to the smooth errors of scalar diffusion. With
/// poor cells or nodal elements of a higher order, rows that sum to zero still show it; only a GPU then
/// gains.
bool suits_half(const ScaledMatrix& a) {
  const SurveyedMatrix& rows = *a.working;
  if (a.nodes.size > 1 || rows.is_diffusive()) return a.nodes.size == 1;
  return a.context.backend() == Backend::cuda && a.hermitian && a.has_entries() &&
         !is_complex_format(a.wide) && rows.has_telling_diagonal() && !rows.survey.not_positive.found() &&
         !Balance(rows.matrix.stored(), {}).components.empty();
}

/// A flow's errors along closed streamlines are too nearly null vectors for 16 bits.
bool is_flow(const System& system) { return system.facts.convection > weak_convection; }

Precision quickest_for_method(const System& system, const SolveOptions& options, Preconditioner kind) {
  const bool needs_double =
      works_in_double(kind) || (kind == user && options.user_preconditioner &&
                                !suits_single(*Containers::body(*options.user_preconditioner)));
  if (system.working->is_small() || needs_double) return Precision::full;
  // Each correction in float restarts GMRES, which a flow with convection cannot afford.
  if (kind == field_split) return system.hermitian ? Precision::single : Precision::full;
  if (kind == multigrid && is_flow(system)) return Precision::full;
  if (suits_half(system) && suits_half(system.preconditioner_matrix())) return Precision::half;
  // Bending, for one, can make CG in float take many times the iterations. A cycle in float does it no harm.
  const bool is_chosen_for_cg = options.preconditioner == automatic && system.hermitian;
  return kind == multigrid || kind == user || is_chosen_for_cg ? Precision::full : Precision::single;
}

Precision quickest_for_cycle(const System& system) {
  const ScaledMatrix& a = system.preconditioner_matrix();
  if (a.working->is_small() || a.working->exceeds_float()) return Precision::full;
  return suits_half(a) && !is_flow(system) ? Precision::half : Precision::single;
}

}  // namespace

bool weighs_rows(const System& system, Method method) {
  return !needs_symmetry(method) && method != Method::cocg && system.row_weights &&
         system.facts.row_spread > widest_unweighted_spread;
}

Precisions first_precisions(const System& system, const SolveOptions& options, const Plan& plan,
                            std::vector<std::string>& notes) {
  const Precision wanted = options.precision;
  const auto instead = [&](Precision taken, const char* reason) {
    if (wanted != Precision::mixed && wanted != taken)
      notes.push_back(
          fmt::format("{} precision in place of {}: {}", to_string(taken), to_string(wanted), reason));
    return taken;
  };
  if (plan.preconditioner == direct) {
    // Only factors in double precision can tell a null pivot.
    if (wanted == Precision::mixed && system.facts.is_known_singular())
      return Precisions::all(Precision::full);
    const bool is_possible = wanted == Precision::mixed || wanted == Precision::full;
    return {Precision::full,
            {is_possible ? wanted : instead(Precision::single, "factors have no 16-bit format")}};
  }

  const ScaledMatrix& source = system.preconditioner_matrix();
  if (plan.preconditioner == auxiliary_space)  // only its cycles on the vertices can be narrow
    return {Precision::full, {wanted == Precision::full ? wanted : Precision::single}, options.basis};

  Precision method = wanted;
  if (!system.has_entries()) method = instead(Precision::full, "the operator is matrix-free");
  else if (system.working->exceeds_float() || source.working->exceeds_float())
    method = instead(Precision::full, "the rows differ by more than the range of float allows");
  else if (weighs_rows(system, plan.method))
    method = instead(Precision::full, "the rows differ widely in size");
  else if (wanted == Precision::mixed) method = quickest_for_method(system, options, plan.preconditioner);
  else if (wanted != Precision::full && is_complex_format(system.wide))
    method = instead(Precision::single, "complex values have no 16-bit format");

  if (!has_cycles(plan.preconditioner)) return {method, {method}, options.basis};
  const bool is_free = wanted == Precision::mixed && method == Precision::full;
  return {
      method, {is_free ? quickest_for_cycle(system) : method, options.multigrid.precisions}, options.basis};
}

}  // namespace lafem::detail
