#pragma once

#include <lafem/util/random.hpp>

namespace lafem::detail {

/// A fixed random permutation of 0 ... size - 1 that needs no table: a Feistel network on the next power of
/// four, applied again until the value is in range.
class Shuffle {
 public:
  explicit Shuffle(Index size) : size_(size) {
    while (Index{1} << (2 * half_bits_) < size) ++half_bits_;
  }

  Index operator()(Index i) const {
    const Index mask = (Index{1} << half_bits_) - 1;
    do {
      for (Index round = 0; round < rounds; ++round) {
        const Index low = i & mask;
        i = low << half_bits_ |
            ((i >> half_bits_) ^ static_cast<Index>(random_bits(low * rounds + round) & mask));
      }
    } while (i >= size_);
    return i;
  }

 private:
  static constexpr Index rounds = 4;
  Index size_;
  int half_bits_ = 1;
};

}  // namespace lafem::detail
