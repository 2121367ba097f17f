#include <lafem/precond/direct/mumps_module.hpp>

const lafem::detail::MumpsEntries lafem_mumps_entries{smumps_c, dmumps_c, cmumps_c, zmumps_c};
void (*lafem_mumps_after_product)(double flops, double seconds) = nullptr;
