#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/driver/preconditioners.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// MINRES needs a definite preconditioner.
WorkVector magnitudes_of(const Context& context, const VectorView& entries) {
  WorkVector sizes(context, entries.size, Format::float64);
  with_type(WideTypes{}, entries.format, [&]<class W>(W) {
    for_each(context, entries.size,
             arch::RootOfInverse<W>{static_cast<const W*>(entries.data), static_cast<double*>(sizes.data)});
  });
  run<arch::Weigh>(context, Factor::of(1), sizes, sizes, sizes);
  return sizes;
}

/// A preconditioner that each rank makes alone. If one cannot, all throw its Unusable.
Inverse on_own_block(const System& system, const std::function<Inverse()>& make) {
  Inverse m;
  Unusable fault{SolveStatus::converged, 0, ""};
  try {
    m = make();
  } catch (const Unusable& own) {
    fault = own;
  }
  const std::vector<SolveStatus> all = all_gather(system.context, fault.status);
  const auto first =
      std::ranges::find_if(all, [](SolveStatus status) { return status != SolveStatus::converged; });
  if (first == all.end()) return m;
  const auto rank = static_cast<int>(first - all.begin());
  broadcast_all(system.context, fault.fault, rank);
  throw Unusable{*first, system.id_of(broadcast(system.context, system.rows.first() + fault.row, rank)),
                 fault.fault};
}

}  // namespace

Inverse make_preconditioner(const System& system, const SolveOptions& options, const Plan& plan,
                            Precision precision, const LevelPrecisions& levels,
                            std::optional<Hierarchy>& hierarchy) {
  const Preconditioner kind = plan.preconditioner;
  const Format vectors = system.vectors(precision);
  if (kind == Preconditioner::none) return make_identity(system.context, system.size, vectors);
  if (kind == Preconditioner::user && options.user_preconditioner)
    return as_inverse(widened(Containers::body(*options.user_preconditioner)), system.wide);

  SurveyedMatrix& a = *system.working;
  const CsrStorage& own = a.matrix.csr();
  if (kind == Preconditioner::block_jacobi)
    return on_own_block(system, [&] { return make_block_jacobi(own, system.block_size, precision); });
  if (kind == Preconditioner::ilu0) return on_own_block(system, [&] { return make_ilu0(own); });
  if (kind == Preconditioner::ilu) {
    const CsrStorage part = plan.gathers ? whole_on_first(a.matrix.split()) : own;
    const Inverse m =
        on_own_block(system, [&] { return make_threshold_ilu(part, plan.drop_tolerance, plan.fill); });
    return plan.gathers ? gathering(a.matrix.split(), m) : m;
  }

  if (a.survey.zero_diagonal.found())
    throw Unusable{SolveStatus::zero_diagonal, system.id_of(a.survey.zero_diagonal.value),
                   "has a zero diagonal, which Jacobi cannot invert"};
  if (kind == Preconditioner::jacobi)
    return make_jacobi(system.context,
                       plan.method == Method::minres ? magnitudes_of(system.context, a.inverse_diagonal)
                                                     : a.inverse_diagonal,
                       vectors);
  if (kind == Preconditioner::chebyshev) {
    const int degree = options.chebyshev_degree;
    return make_chebyshev(
        a.smoother(system.hermitian, precision, system.hermitian ? 4.0 * degree * degree : 2.5, degree));
  }
  if (!hierarchy || !hierarchy->can_cycle_in(levels))
    hierarchy.emplace(
        system.working,
        HierarchySettings{options.multigrid, system.block_size, system.hermitian, system.noise()}, levels);
  return hierarchy->cycle(levels);
}

}  // namespace lafem::detail
