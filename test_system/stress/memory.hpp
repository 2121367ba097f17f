#pragma once

#include <lafem/lafem.hpp>

#include <malloc.h>

namespace lafem::test {

/// The bytes that the smallest block from malloc takes.
inline constexpr Index least_block = 32;

/// On the host, and on a GPU the negative of what is left.
inline std::pair<Index, Index> bytes_in_use(const Context& context) {
  context.synchronize();
  const struct mallinfo2 heap = mallinfo2();
  return {heap.uordblks + heap.hblkhd, context.backend() == Backend::cuda ? -context.available_memory() : 0};
}

}  // namespace lafem::test
