// The library's one use of MPI. Communicators are Fortran handles.
#pragma once

#include <lafem/runtime/ranks.hpp>

#include <optional>

namespace lafem::detail {

/// All processes, if MPI has been initialised or a launcher has started several.
std::optional<int> world_communicator();

/// Finalises MPI, if start_mpi() has initialised it.
void finish_mpi();

struct Joined {
  std::shared_ptr<Ranks> ranks;       ///< null for one process
  std::shared_ptr<Ranks> neighbours;  ///< those on the same node, likewise
};

/// On duplicates of the communicator.
Joined join_ranks(int communicator);

}  // namespace lafem::detail
