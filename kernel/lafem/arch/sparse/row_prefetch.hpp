#pragma once

#include <lafem/arch/sparse/csr_view.hpp>

#include <span>

namespace lafem::detail {

/// For a walk on the host that visits a pattern's rows out of order. It asks the cache for the offset of a
/// row far ahead, and for the first columns of a nearer one. Unless it is inlined, g++ drops it for having no
/// effect.
[[gnu::always_inline]] inline void prefetch_rows(const RowOffsets& offsets, const Column* indices,
                                                 std::span<const Column> coming) {
  constexpr std::size_t near = 6;
  constexpr std::size_t far = 2 * near;
  if (coming.size() <= far) return;
  __builtin_prefetch(static_cast<const char*>(offsets.data) + coming[far] * offsets.entry_bytes());
  const Index first = offsets[coming[near]];
  const Index end = offsets[coming[near] + 1];
  for (const Index k : {first, (first + end) / 2, end}) __builtin_prefetch(indices + k);
}

}  // namespace lafem::detail
