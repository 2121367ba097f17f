#pragma once

#include "parallel.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace lafem::fem {

/// Has all threads map the whole pages of a block, as huge pages. The system may ignore either request.
inline void map_pages(void* block, std::size_t bytes) {
  constexpr std::uintptr_t page = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block) % page;
  if (bytes < skipped + page) return;
  char* const first = static_cast<char*>(block) + skipped;
  const std::size_t count = (bytes - skipped) / page;
  madvise(first, count * page, MADV_HUGEPAGE);
#ifdef MADV_POPULATE_WRITE
#pragma omp parallel for
  for (std::size_t k = 0; k < count; ++k) madvise(first + k * page, page, MADV_POPULATE_WRITE);
#endif
}

/// `size` copies of a value. A plain vector of a mesh's size spends most of its time in page faults, on one
/// thread.
template <class Item>
std::vector<Item> large_vector(Index size, const Item& value = {}) {
  std::vector<Item> items;
  items.reserve(size);
  map_pages(items.data(), size * sizeof(Item));
  items.resize(size, value);
  return items;
}

}  // namespace lafem::fem
