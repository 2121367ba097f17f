#include <lafem/arch/cg_state.hpp>
#include <lafem/arch/cg_update.hpp>
#include <lafem/arch/csr_check.hpp>
#include <lafem/arch/csr_diagonal.hpp>
#include <lafem/arch/csr_exact_residual.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::Built<arch::JacobiResidual>;
template struct backend::Built<arch::JacobiDirection>;
template struct backend::Built<arch::NextDirection>;
template struct backend::BuiltTask<arch::CgAdvance>;
template struct backend::BuiltTask<arch::CheckCsrRow>;
template struct backend::BuiltTask<arch::InvertDiagonal<float>>;
template struct backend::BuiltTask<arch::InvertDiagonal<double>>;
template struct backend::BuiltTask<arch::InvertDiagonal<Complex<float>>>;
template struct backend::BuiltTask<arch::InvertDiagonal<Complex<double>>>;
template struct backend::BuiltTask<arch::ExactResidual<double>>;
template struct backend::BuiltTask<arch::ExactResidual<Complex<double>>>;

}  // namespace lafem::detail
