#include <lafem/precond/ordering/minimum_degree.hpp>
#include <lafem/util/random.hpp>

#include <algorithm>
#include <bit>

namespace lafem::detail::ordering {
namespace {

/// Numbers vertices in the order in which they are first looked up: a hash table with linear probing.
class LocalNumbers {
 public:
  explicit LocalNumbers(Index most) : slots_(std::bit_ceil(static_cast<std::size_t>(most + 1)), {-1, 0}) {}

  Column count() const { return count_; }

  Column operator()(Vertex v) {
    std::size_t slot = static_cast<std::size_t>(v) * 40503;  // 2^16 over the golden ratio
    while (slots_[slot &= slots_.size() - 1].first != v) {
      if (slots_[slot].first < 0) slots_[slot] = {v, count_++};
      else ++slot;
    }
    return slots_[slot].second;
  }

 private:
  std::vector<std::pair<Vertex, Column>> slots_;
  Column count_ = 0;
};

/// The neighbours of each of the first vertices, itself among them, as a row of bits.
class EliminationGraph {
 public:
  EliminationGraph(const Graph& graph, std::span<const Vertex> vertices) : degrees_(vertices.size()) {
    Index edges = 0;
    for (const Vertex v : vertices) edges += std::ssize(graph.edges(v));
    LocalNumbers number(smaller<Index>(edges + std::ssize(vertices), 2 * Index{graph.size()}));
    for (const Vertex v : vertices) number(v);
    std::vector<Column> ends;
    ends.reserve(edges);
    for (const Vertex v : vertices) {
      for (const auto& [u, weight] : graph.edges(v)) ends.push_back(number(u));
    }
    words_ = divide_up(number.count(), word_bits);
    bits_.resize(words_ * vertices.size());
    for (Column i = 0, k = 0; i < size(); ++i) {
      degrees_[i] = static_cast<Column>(graph.edges(vertices[i]).size());
      flip(i, i);
      for (const Column end = k + degrees_[i]; k < end; ++k) flip(i, ends[k]);
    }
  }

  Column least_connected() const {
    Column least = gone;
    for (const Column degree : degrees_) least = smaller(least, degree);
    return static_cast<Column>(std::ranges::find(degrees_, least) - degrees_.begin());
  }

  /// Its neighbours become neighbours of each other.
  void eliminate(Column pivot) {
    degrees_[pivot] = gone;
    flip(pivot, pivot);
    for (Index word = 0; word * word_bits < size(); ++word) {
      for (Bits64 rest = row(pivot)[word]; rest != 0; rest &= rest - 1) {
        const auto i = static_cast<Column>(word * word_bits + std::countr_zero(rest));
        if (i < size()) take_over(i, pivot);
      }
    }
  }

 private:
  static constexpr Index word_bits = 64;
  static constexpr Column gone = INT32_MAX;

  Column size() const { return static_cast<Column>(degrees_.size()); }
  Bits64* row(Column i) { return bits_.data() + i * words_; }
  void flip(Column i, Column j) { row(i)[j / word_bits] ^= Bits64{1} << (j % word_bits); }

  void take_over(Column i, Column pivot) {
    Bits64* const own = row(i);
    const Bits64* const theirs = row(pivot);
    flip(i, pivot);
    Column degree = degrees_[i] - 1;
    for (Index word = 0, words = words_; word < words; ++word) {
      const Bits64 fill = theirs[word] & ~own[word];
      if (fill == 0) continue;
      degree += std::popcount(fill);
      own[word] |= fill;
    }
    degrees_[i] = degree;
  }

  std::vector<Column> degrees_;
  std::vector<Bits64> bits_;
  Index words_ = 0;
};

}  // namespace

void sort_by_minimum_degree(const Graph& graph, std::span<Vertex> vertices) {
  const std::vector<Vertex> given(vertices.begin(), vertices.end());
  EliminationGraph remaining(graph, given);
  for (Vertex& next : vertices) {
    const Column pivot = remaining.least_connected();
    next = given[pivot];
    remaining.eliminate(pivot);
  }
}

}  // namespace lafem::detail::ordering
