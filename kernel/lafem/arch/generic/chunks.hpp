#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail::generic {

/// Cuts a range into the pieces that threads take. The cuts depend on the size alone, and the pieces' sums
/// are added in order, so the number of threads never changes a result.
class Chunks {
 public:
  static constexpr Index most = 1024;

  /// Every chunk but the last is a multiple of `grain` long.
  Chunks(Index size, Index grain)
      : size_(size), length_(round_up(larger(divide_up(size, most), grain), grain)) {}

  Index count() const { return divide_up(size_, length_); }
  Index begin(Index chunk) const { return chunk * length_; }
  Index end(Index chunk) const { return smaller(size_, begin(chunk + 1)); }

 private:
  Index size_;
  Index length_;
};

}  // namespace lafem::detail::generic
