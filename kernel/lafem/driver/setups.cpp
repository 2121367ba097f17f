#include <lafem/container/containers.hpp>
#include <lafem/coupled/auxiliary_space.hpp>
#include <lafem/coupled/field_split.hpp>
#include <lafem/driver/setups.hpp>
#include <lafem/driver/users_setup.hpp>
#include <lafem/multigrid/multigrid_setup.hpp>

namespace lafem::detail {

std::unique_ptr<Setup> make_setup_for(const System& system, const SolveOptions& options, const Plan& plan) {
  const ScaledMatrix& a = system.preconditioner_matrix();
  const Preconditioner kind = plan.preconditioner;
  if (kind == Preconditioner::user && options.user_preconditioner)
    return std::make_unique<UsersSetup>(system, Containers::body(*options.user_preconditioner));
  if (kind == Preconditioner::multigrid) return make_multigrid_setup(a.working, a, options);
  if (kind == Preconditioner::field_split)
    return make_field_split_setup(a, options, needs_symmetry(plan.method));
  if (kind == Preconditioner::auxiliary_space) return make_auxiliary_space_setup(a, options);
  return make_one_level_setup(a.working, a,
                              {.method = plan.method,
                               .preconditioner = kind,
                               .chebyshev_degree = options.chebyshev_degree,
                               .drop_tolerance = plan.drop_tolerance,
                               .fill = plan.fill,
                               .direct = options.direct},
                              plan.gathers);
}

}  // namespace lafem::detail
