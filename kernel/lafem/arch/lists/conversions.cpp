#include <lafem/arch/copy.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::Built<arch::Convert>;

}  // namespace lafem::detail
