// Dense blocks, one for each pair of nodes, row by row on the pattern of the nodes.
#pragma once

#include <lafem/arch/analysis/part_tasks.hpp>
#include <lafem/arch/analysis/row_tasks.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/arch/sparse/pattern_tasks.hpp>

#include <array>

namespace lafem::detail::arch {

/// Which unknowns the nodes have. Each has a slot for up to `size`.
struct NodeSlots {
  int size;

  // Only if a node's unknowns are not `size` adjacent ones: each unknown's node, and each node's unknowns.
  const Column* node_of = nullptr;
  CsrView members{};

  LAFEM_HOST_DEVICE int count(Index node) const {
    return node_of == nullptr ? size : static_cast<int>(members.length(node));
  }

  LAFEM_HOST_DEVICE Index unknown(Index node, int slot) const {
    return node_of == nullptr ? node * size + slot : members.indices[members.offsets[node] + slot];
  }

  LAFEM_HOST_DEVICE int slot(Index node, Index of_unknown) const {
    return static_cast<int>(node_of == nullptr ? of_unknown - node * size
                                               : members.find(node, of_unknown) - members.offsets[node]);
  }

  /// Calls visit(place of the block, slot, place of the entry) for each entry in a row of A, whose columns
  /// are these nodes' unknowns. `node` is the row's in the pattern of the blocks.
  template <class Visit>
  LAFEM_HOST_DEVICE void each_entry(const CsrView& a, Index row, const CsrView& blocks, Index node,
                                    const Visit& visit) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1], place = blocks.offsets[node]; k < end; ++k) {
      const Index column = a.indices[k];
      if (node_of != nullptr) place = blocks.find(node, node_of[column]);
      while (node_of == nullptr && Index{blocks.indices[place] + 1} * size <= column) ++place;
      visit(place, slot(blocks.indices[place], column), k);
    }
  }
};

/// The nodes that any of a node's rows reach, where each has `size` adjacent unknowns.
struct ListCoupledNodes {
  static constexpr const char* name = "node_pattern";
  static constexpr Index grain = 64;
  RowWriter out;
  CsrView a;
  int size;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    Index next[most_components];
    for (int i = 0; i < size; ++i) next[i] = a.offsets[node * size + i];
    out.write(node, [&](const auto& take) {
      for (Index passed = 0;;) {
        Index least = a.columns;
        for (int i = 0; i < size; ++i) {
          const Index end = a.offsets[node * size + i + 1];
          while (next[i] < end && a.indices[next[i]] < passed) ++next[i];
          if (next[i] < end) least = smaller<Index>(least, a.indices[next[i]]);
        }
        if (least == a.columns) return;
        const Index other = static_cast<unsigned>(least) / static_cast<unsigned>(size);
        take(other, 0);
        passed = (other + 1) * size;
      }
    });
  }
};

/// Copies a real matrix into blocks in double precision, which are zeros at first.
template <class V>
struct GatherBlocks {
  static constexpr const char* name = "gather_blocks";
  static constexpr Index grain = 256;
  using Types = List<float, double>;
  CsrView blocks;
  CsrView a;
  NodeSlots rows;
  NodeSlots columns;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index node = k / rows.size;
    const auto own = static_cast<int>(k % rows.size);
    if (own >= rows.count(node)) return;
    columns.each_entry(a, rows.unknown(node, own), blocks, node, [&](Index place, int slot, Index entry) {
      blocks.value<double>((place * rows.size + own) * columns.size + slot) = a.value<V>(entry);
    });
  }
};

/// C += A B for blocks of n x k and k x m.
template <int n, int k, int m>
LAFEM_HOST_DEVICE void add_block_product(double* __restrict__ c, const double* __restrict__ a,
                                         const double* __restrict__ b) {
  for (int i = 0; i < n; ++i) {
    for (int l = 0; l < k; ++l) {
      for (int j = 0; j < m; ++j) c[i * m + j] += a[i * k + l] * b[l * m + j];
    }
  }
}

/// One block of C = A B. It looks its terms up, so that a GPU can give each block a thread.
template <int n, int k, int m>
struct SumBlockProducts {
  static constexpr const char* name = "block_product";
  CsrView c;
  const Column* row_of_block;
  CsrView a;
  CsrView b;

  LAFEM_HOST_DEVICE void operator()(Index place) const {
    double sum[n * m]{};
    const Index row = row_of_block[place];
    const Index column = c.indices[place];
    for (Index left = a.offsets[row], end = a.offsets[row + 1]; left < end; ++left) {
      if (const Index right = b.find(a.indices[left], column); right >= 0)
        add_block_product<n, k, m>(sum, &a.value<double>(left * n * k), &b.value<double>(right * k * m));
    }
    for (int i = 0; i < n * m; ++i) c.value<double>(place * n * m + i) = sum[i];
  }
};

/// The shapes that are built: those of A P and R (A P) for solids, with or without their rotations.
template <int n, int k, int m>
struct BlockShape {};
using BlockShapes = List<BlockShape<2, 2, 2>, BlockShape<2, 2, 3>, BlockShape<3, 2, 3>, BlockShape<3, 3, 3>,
                         BlockShape<3, 3, 6>, BlockShape<6, 3, 6>, BlockShape<6, 6, 6>>;

/// Calls visit(shape) with the one of these sizes. Returns false if there is none.
template <class Visit, int... n, int... k, int... m>
bool with_shape(List<BlockShape<n, k, m>...> /*shapes*/, std::array<int, 3> sizes, const Visit& visit) {
  return ((sizes == std::array{n, k, m} && (visit(BlockShape<n, k, m>{}), true)) || ...);
}

/// Inverts a node's block on the diagonal of a Hermitian matrix, into a matrix of the same shape that has
/// just those blocks. An unknown that adds nothing to the node's others gets a row and a column of zeros.
template <class W>
struct InvertNode {
  static constexpr const char* name = "invert_nodes";
  using Types = WideTypes;
  CsrView inverse;
  CsrView a;
  NodeSlots nodes;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    const int count = nodes.count(node);
    const auto at = [&](int i, int j) -> W& {
      return inverse.value<W>(inverse.offsets[nodes.unknown(node, i)] + j);
    };
    const auto given = [&](int i, int j) {
      const Index place = a.find(nodes.unknown(node, i), nodes.unknown(node, j));
      return place < 0 ? W{} : a.value<W>(place);
    };
    for (int i = 0; i < count * count; ++i) at(i / count, i % count) = given(i / count, i % count);
    for (int p = 0; p < count; ++p) {  // Gauss-Jordan in place
      const W factor = real(at(p, p)) > 1e-10 * real(given(p, p)) ? cast<W>(1.0) / at(p, p) : W{};
      at(p, p) = cast<W>(1.0);
      for (int j = 0; j < count; ++j) at(p, j) = factor * at(p, j);
      for (int i = 0; i < count; ++i) {
        if (i == p) continue;
        const W multiple = at(i, p);
        at(i, p) = W{};
        for (int j = 0; j < count; ++j) at(i, j) -= multiple * at(p, j);
      }
    }
  }
};

/// For each component, how many rows of a sample there are, and in how many the couplings to that component
/// sum to about zero.
struct BalanceVotes {
  int tried[most_components]{};
  int balanced[most_components]{};
};

template <class W>
struct SampleBalance {
  static constexpr const char* name = "sample_balance";
  using Types = WideTypes;
  CsrView a;
  Index samples;
  int size;
  const Column* components;  ///< null if the unknowns come node by node
  BalanceVotes* votes;

  LAFEM_HOST_DEVICE void operator()(Index sample) const {
    const auto component_of = [&](Index i) {
      return components != nullptr ? Index{components[i]} : i % size;
    };
    const Index row = sampled(sample, samples, a.rows);
    const Index diagonal = a.find(row, row);
    if (diagonal < 0 || a.length(row) == 1) return;
    W sum{};
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      sum += zero_if(component_of(a.indices[k]) != component_of(row), a.value<W>(k));
    atomic_add(votes->tried[component_of(row)], 1);
    if (magnitude(sum) < 0.02 * magnitude(a.value<W>(diagonal)))
      atomic_add(votes->balanced[component_of(row)], 1);
  }
};

}  // namespace lafem::detail::arch

namespace lafem::detail::generic {

/// Overwrites C with A B, for one of the BlockShapes.
void multiply_blocks(const CsrView& c, const CsrView& a, const CsrView& b, std::array<int, 3> sizes);

}  // namespace lafem::detail::generic
