#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/scale.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Fill>;
template struct backend::Built<arch::FillRandom>;
template struct backend::Built<arch::Scale>;
template struct backend::Built<arch::Axpy>;
template struct backend::Built<arch::Axpby>;

}  // namespace lafem::detail
