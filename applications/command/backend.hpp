#pragma once

#include <lafem/lafem.hpp>

#include <fmt/format.h>

#include <cstdlib>

namespace lafem::command {

/// Returns the ranks on this backend. If `automatic` passes over a GPU that cannot be used, the first rank
/// says why.
inline Comm on_backend(const Comm& world, Backend backend) {
  Comm comm = world.on(backend);
  const bool is_chosen_by_user = backend != Backend::automatic || std::getenv("LAFEM_BACKEND") != nullptr;
  if (!is_chosen_by_user && comm.rank() == 0 && visible_gpus() > 0 && !is_available(Backend::cuda))
    fmt::print(stderr, "lafem: using the CPU, as {}\n", why_unavailable(Backend::cuda));
  return comm;
}

}  // namespace lafem::command
