#include <lafem/arch/component.hpp>
#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/three_term.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Axpbypcz>;
template struct backend::Built<arch::AxpyThenAxpby>;
template struct backend::Built<arch::TwoAxpysThenAxpy>;
template struct backend::Built<arch::ComponentProduct>;
template struct backend::Built<arch::ComponentInverse>;

}  // namespace lafem::detail
