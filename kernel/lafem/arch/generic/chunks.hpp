#pragma once

#include <lafem/util/portable.hpp>

#include <bit>
#include <cstddef>

namespace lafem::detail::generic {

/// Cuts a range into the pieces that threads take. The cuts depend on the size alone, and the pieces' sums
/// are added in order, so the number of threads never changes a result.
class Chunks {
 public:
  static constexpr Index most = 1024;

  /// About a power of two of them, which the usual thread counts share evenly, each at least `grain` long.
  /// The usual alignment is the loop's block, and at least a cache line.
  Chunks(Index size, Index grain, Index alignment = 32) : size_(size) {
    const auto count =
        static_cast<Index>(std::bit_floor<std::size_t>(smaller(larger<Index>(size / grain, 1), most)));
    length_ = round_up(larger<Index>(divide_up(size, count), 1), alignment);
  }

  Index count() const { return divide_up(size_, length_); }
  Index begin(Index chunk) const { return chunk * length_; }
  Index end(Index chunk) const { return smaller(size_, begin(chunk + 1)); }

 private:
  Index size_;
  Index length_;
};

}  // namespace lafem::detail::generic
