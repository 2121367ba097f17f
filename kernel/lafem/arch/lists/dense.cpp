#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/factorize.hpp>
#include <lafem/arch/dense/norms.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Conjugate>;
template struct backend::BuiltTasks<arch::ShrinkMatrix>;
template struct backend::BuiltTasks<arch::PackTriangle>;
template struct backend::BuiltTasks<arch::CheckPivot>;

}  // namespace lafem::detail
