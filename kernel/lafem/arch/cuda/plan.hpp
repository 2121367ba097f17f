// How a kernel's work is cut up.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr int block_threads = 256;
inline constexpr int warps = block_threads / warp_size;

/// A thread's share of a tile: `packs` runs of `width` entries. The widest format moves 16 bytes at a
/// time, and neighbouring threads take neighbouring runs.
template <class Signature>
struct Tile {
  using T = typename Signature::Type;
  static constexpr int width = 16 / Signature::widest_entry;
  static constexpr int packs = Signature::vectors <= 2 ? 4 : (Signature::vectors <= 4 ? 2 : 1);
  static constexpr Index size = Index{block_threads} * packs * width;
};

/// A reduction is cut into at most this many chunks.
inline constexpr int max_chunks = 4096;
inline constexpr int max_words = 8;

/// The Context's scratch memory, as reductions use it.
struct Scratch {
  double partials[max_words][max_chunks];
  double vendor_result[2];  ///< where cuBLAS leaves a result in the storage format
  unsigned finished_blocks;
};

/// Each thread block takes one chunk: a run of tiles. The cuts depend on the size alone, and the chunks'
/// sums are merged in a fixed order, so timing never changes a result.
struct Plan {
  Index size;
  Index chunk;
  const int* halt;
  Scratch* scratch;
  bool aligned;    ///< whether every vector, or every column, starts on a 16-byte boundary
  Index rows = 0;  ///< of matrices with gaps

  static Index chunk_for(Index size, Index tile, bool reduces) {
    return reduces ? round_up(larger(divide_up(size, max_chunks), tile), tile) : tile;
  }

  unsigned blocks() const { return static_cast<unsigned>(larger<Index>(divide_up(size, chunk), 1)); }
};

}  // namespace lafem::detail::cuda
