// MUMPS is in two modules beside the library, one for a single process and one for MPI. The sequential build
// defines stand-ins named MPI_*, and both builds define the same functions, so each module keeps all but
// these two names to itself.
#pragma once

#include <lafem/precond/direct/mumps_headers.hpp>

#include <tuple>

namespace lafem::detail {

using MumpsEntries =
    std::tuple<decltype(&smumps_c), decltype(&dmumps_c), decltype(&cmumps_c), decltype(&zmumps_c)>;

}  // namespace lafem::detail

extern "C" [[gnu::visibility("default")]] const lafem::detail::MumpsEntries lafem_mumps_entries;

/// The sequential module calls it after each of MUMPS's matrix products, once the library has set it.
extern "C" [[gnu::visibility("default")]] void (*lafem_mumps_after_product)(double flops, double seconds);
