#include <lafem/arch/element_integrals.hpp>
#include <lafem/arch/halo.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/block_tasks.hpp>

namespace lafem::detail {

template struct backend::BuiltTask<arch::IntegrateElement>;

template struct backend::BuiltTasks<arch::PackEntry>;
template struct backend::BuiltTasks<arch::AddGhostTerms>;
template struct backend::BuiltTasks<arch::SumCopies>;
template struct backend::BuiltTask<arch::ListColumnRange>;
template struct backend::BuiltTasks<arch::CopyColumnRange>;

}  // namespace lafem::detail
