#include <lafem/arch/axpby_reduce.hpp>
#include <lafem/arch/dot_variants.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/three_term.hpp>

namespace lafem::detail {

template struct backend::Built<arch::TwoAxpysThenAxpyDot>;
template struct backend::Built<arch::AxpbyNorm2Sqr>;
template struct backend::Built<arch::AxpbyDot>;
template struct backend::Built<arch::RealDot>;
template struct backend::Built<arch::DotNorm2Sqr<true>>;
template struct backend::Built<arch::DotNorm2Sqr<false>>;
template struct backend::Built<arch::TripleDot>;
template struct backend::Built<arch::FindExtreme<1>>;
template struct backend::Built<arch::FindExtreme<-1>>;
template struct backend::Built<arch::Norm1>;

}  // namespace lafem::detail
