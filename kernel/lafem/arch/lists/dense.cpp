#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/factorize.hpp>
#include <lafem/arch/dense/norms.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Conjugate>;
template struct backend::BuiltTask<arch::ShrinkMatrix<Half>>;
template struct backend::BuiltTask<arch::ShrinkMatrix<BFloat16>>;
template struct backend::BuiltTask<arch::ShrinkMatrix<float>>;
template struct backend::BuiltTask<arch::ShrinkMatrix<double>>;
template struct backend::BuiltTask<arch::ShrinkMatrix<Complex<float>>>;
template struct backend::BuiltTask<arch::ShrinkMatrix<Complex<double>>>;
template struct backend::BuiltTask<arch::PackTriangle<Half>>;
template struct backend::BuiltTask<arch::PackTriangle<BFloat16>>;
template struct backend::BuiltTask<arch::PackTriangle<float>>;
template struct backend::BuiltTask<arch::PackTriangle<double>>;
template struct backend::BuiltTask<arch::PackTriangle<Complex<float>>>;
template struct backend::BuiltTask<arch::PackTriangle<Complex<double>>>;
template struct backend::BuiltTask<arch::CheckPivot<float>>;
template struct backend::BuiltTask<arch::CheckPivot<double>>;
template struct backend::BuiltTask<arch::CheckPivot<Complex<float>>>;
template struct backend::BuiltTask<arch::CheckPivot<Complex<double>>>;

}  // namespace lafem::detail
