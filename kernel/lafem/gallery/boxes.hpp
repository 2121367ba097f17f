#pragma once

#include <lafem/util/portable.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace lafem::detail {

/// A cube of nodes, numbered 1 ... n along each axis, cut into a box for each rank. Global indices count
/// through the boxes, and through each with x fastest.
class Boxes {
 public:
  using Node = std::array<Index, 3>;

  struct Box {
    Node low;
    Node sides;

    Index size() const { return sides[0] * sides[1] * sides[2]; }
    bool holds(const Node& node) const {
      const auto along = [&](int d) { return node[d] >= low[d] && node[d] < low[d] + sides[d]; };
      return along(0) && along(1) && along(2);
    }
    Index place(const Node& node) const {
      return node[0] - low[0] + sides[0] * (node[1] - low[1] + sides[1] * (node[2] - low[2]));
    }
    Node node(Index place) const {
      return {low[0] + place % sides[0], low[1] + place / sides[0] % sides[1],
              low[2] + place / (sides[0] * sides[1])};
    }
  };

  /// Each prime factor of the count, the largest first, cuts the axis that is least cut. x comes last, since
  /// its rows are best kept long.
  Boxes(Index n, int count) : n_(n) {
    std::vector<int> primes;
    for (int factor = 2, left = count; left > 1; ++factor) {
      for (; left % factor == 0; left /= factor) primes.insert(primes.begin(), factor);
    }
    for (const int prime : primes) *std::min_element(cuts_.rbegin(), cuts_.rend()) *= prime;
    for (int rank = 0; rank < count; ++rank) starts_.push_back(starts_.back() + (*this)[rank].size());
  }

  Box operator[](Index rank) const {
    Box box{};
    for (int d = 0; d < 3; rank /= cuts_[d++]) {
      box.low[d] = 1 + rank % cuts_[d] * n_ / cuts_[d];
      box.sides[d] = 1 + (rank % cuts_[d] + 1) * n_ / cuts_[d] - box.low[d];
    }
    return box;
  }

  Index global(const Node& node) const {
    Index rank = 0;
    for (int d = 2; d >= 0; --d) rank = rank * cuts_[d] + (node[d] * cuts_[d] - 1) / n_;
    return starts_[rank] + (*this)[rank].place(node);
  }

 private:
  Index n_;
  Node cuts_{1, 1, 1};
  std::vector<Index> starts_{0};
};

}  // namespace lafem::detail
