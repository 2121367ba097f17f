#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/arch/sparse/triangular.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::SurveyRow>;
template struct backend::BuiltTasks<arch::ExactResidual>;
template struct backend::BuiltTask<arch::CompareIndex>;
template struct backend::BuiltTasks<arch::DecoupleRow>;
template struct backend::BuiltTasks<arch::AddSprings>;
template struct backend::BuiltTasks<arch::TakeBlockRow>;
template struct backend::BuiltTask<arch::ListBlockRow>;
template struct backend::BuiltTask<arch::FindDiagonal>;

}  // namespace lafem::detail
