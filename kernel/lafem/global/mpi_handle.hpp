#pragma once

#include <lafem/global/comm.hpp>

#include <mpi.h>

namespace lafem::detail {

template <>
struct MpiHandle<MPI_Comm> {
  static int to_fortran(MPI_Comm communicator) {
    start_mpi();
    return MPI_Comm_c2f(communicator);
  }
};

}  // namespace lafem::detail
