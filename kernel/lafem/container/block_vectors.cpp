#include <lafem/container/block_vectors.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {

Index blocked_size(Index blocks, int block_size) {
  if (block_size < 2 || block_size > 6)
    fail("DenseVectorBlocked: the block size is {}; it must lie between 2 and 6", block_size);
  return entry_count("a DenseVectorBlocked", blocks, block_size);
}

Index total_size(const std::vector<Index>& sizes) {
  Index total = 0;
  for (const Index size : sizes) {
    if (size < 0 || __builtin_add_overflow(total, size, &total))
      fail("BlockVector: a part cannot have {} entries", size);
  }
  return total;
}

void check_structure(const char* name, Index wanted, Index size) {
  if (wanted != size) fail("{}: the blocks cover {} entries, but the vector has {}", name, wanted, size);
}

void check_part(const char* name, Index i, Index count) {
  if (i < 0 || i >= count) fail("{}: there is no number {} among {}", name, i, count);
}

IndexMap component_map(const Context& context, Index blocks, int block_size, int component) {
  check_part("component", component, block_size);
  std::vector<Index> indices(blocks);
  for (Index i = 0; i < blocks; ++i) indices[i] = i * block_size + component;
  return {context, indices, blocks * block_size};
}

}  // namespace lafem::detail
