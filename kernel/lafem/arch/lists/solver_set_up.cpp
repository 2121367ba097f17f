#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/arch/sparse/triangular.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::SurveyRow>;
template struct backend::BuiltTasks<arch::RootOfInverse>;
template struct backend::BuiltTasks<arch::ExactResidual>;
template struct backend::BuiltTask<arch::CompareIndex>;
template struct backend::BuiltTasks<arch::DecoupleRow>;
template struct backend::BuiltTasks<arch::AddSprings>;
template struct backend::BuiltTasks<arch::TakeBlockRow>;
template struct backend::BuiltTask<arch::ListBlockRow>;
template struct backend::BuiltTask<arch::FindDiagonal>;

template struct backend::BuiltTask<arch::RoundToUnit>;
template struct backend::BuiltTasks<arch::FindMaxima>;
template struct backend::BuiltTask<arch::ReadMaximum>;
template struct backend::BuiltTask<arch::Rescale>;
template struct backend::BuiltTasks<arch::ScaleValues>;

}  // namespace lafem::detail
