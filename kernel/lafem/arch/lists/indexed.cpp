#include <lafem/arch/indexed.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTask<arch::Gather<Half>>;
template struct backend::BuiltTask<arch::Gather<BFloat16>>;
template struct backend::BuiltTask<arch::Gather<float>>;
template struct backend::BuiltTask<arch::Gather<double>>;
template struct backend::BuiltTask<arch::Gather<Complex<float>>>;
template struct backend::BuiltTask<arch::Gather<Complex<double>>>;
template struct backend::BuiltTask<arch::ScatterAdd<Half>>;
template struct backend::BuiltTask<arch::ScatterAdd<BFloat16>>;
template struct backend::BuiltTask<arch::ScatterAdd<float>>;
template struct backend::BuiltTask<arch::ScatterAdd<double>>;
template struct backend::BuiltTask<arch::ScatterAdd<Complex<float>>>;
template struct backend::BuiltTask<arch::ScatterAdd<Complex<double>>>;

}  // namespace lafem::detail
