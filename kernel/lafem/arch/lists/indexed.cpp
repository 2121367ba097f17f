#include <lafem/arch/indexed.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::Gather>;
template struct backend::BuiltTasks<arch::ScatterAdd>;

}  // namespace lafem::detail
