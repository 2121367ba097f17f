// How a kernel's work is cut up.
#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr int block_threads = 256;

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
