#include <lafem/arch/krylov/bicgstab.hpp>
#include <lafem/arch/krylov/cg.hpp>
#include <lafem/arch/krylov/gmres.hpp>
#include <lafem/arch/krylov/minres.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::Built<arch::TakeStep>;
template struct backend::Built<arch::TryCorrection>;
template struct backend::Built<arch::ReplaceResidual>;
template struct backend::Built<arch::Weigh>;
template struct backend::Built<arch::WeightedNorm>;
template struct backend::Built<arch::TakeJacobiStep>;
template struct backend::Built<arch::JacobiResidual>;
template struct backend::Built<arch::JacobiDirection>;
template struct backend::Built<arch::RandomResidual>;
template struct backend::Built<arch::PipelinedUpdate>;
template struct backend::Built<arch::LanczosStep>;
template struct backend::Built<arch::MinresUpdate>;
template struct backend::BuiltTask<arch::CgAdvance>;
template struct backend::BuiltTask<arch::CgResume>;
template struct backend::BuiltTask<arch::CgGuardDirection>;
template struct backend::BuiltTask<arch::PipelinedAdvance>;
template struct backend::BuiltTask<arch::MinresAdvance>;
template struct backend::BuiltTask<arch::BicgstabAdvance>;
template struct backend::BuiltTasks<arch::GmresStep>;

}  // namespace lafem::detail
