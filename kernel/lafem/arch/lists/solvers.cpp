#include <lafem/arch/cg_state.hpp>
#include <lafem/arch/cg_update.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/csr_diagonal.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>

namespace lafem::detail {

template struct backend::Built<arch::JacobiResidual>;
template struct backend::Built<arch::JacobiDirection>;
template struct backend::Built<arch::NextDirection>;
template struct backend::BuiltTask<arch::CgAdvance>;
template struct backend::BuiltTasks<arch::InvertDiagonal>;
template struct backend::BuiltTasks<arch::ExactResidual>;

}  // namespace lafem::detail
