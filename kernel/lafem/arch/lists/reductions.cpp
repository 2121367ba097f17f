#include <lafem/arch/axpy_norm.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/sum.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Dot>;
template struct backend::Built<arch::SumEntries>;
template struct backend::Built<arch::Norm2>;
template struct backend::Built<arch::Norm2Sqr>;
template struct backend::Built<arch::AxpyNorm2>;
template struct backend::Built<arch::AxpyNorm2Sqr>;
template struct backend::Built<arch::MaxAbs>;

}  // namespace lafem::detail
