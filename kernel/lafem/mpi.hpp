// The public interface, and a Comm from an MPI_Comm. The program links the MPI that the library was built
// with.
#pragma once

#include <lafem/global/mpi_handle.hpp>
#include <lafem/lafem.hpp>
