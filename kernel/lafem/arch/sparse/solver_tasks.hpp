// Small steps of the solvers' set-up, in double precision.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

struct CompareIndex {
  static constexpr const char* name = "compare_indices";
  RowOffsets a;
  RowOffsets b;
  FirstIndex* differs;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    if (a[i] != b[i]) differs->note(i);
  }
};

/// Cuts fixed unknowns loose from the others. They keep their diagonal, unless it is zero.
template <class W>
struct DecoupleRow {
  static constexpr const char* name = "decouple_rows";
  using Types = WideTypes;
  BlockCsrView a;
  const Column* numbers;  ///< not negative for a fixed unknown

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    a.each_in(row, [&](Index column, Index k) {
      W& value = a.blocks.value<W>(k);
      if (numbers[row] >= 0 || numbers[column] >= 0)
        value = column != row ? W{} : (value == W{} ? cast<W>(1.0) : value);
    });
  }
};

/// Adds a spring along each normal of a node, as stiff as the node itself.
template <class W>
struct AddSprings {
  static constexpr const char* name = "add_springs";
  using Types = WideTypes;
  BlockCsrView a;
  const Index* nodes;
  const double* normals;
  int side;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index first = nodes[k] * side;
    W stiffness{};
    for (int e = 0; e < side * side; ++e) {
      const Index place = a.find(first + e / side, first + e % side);
      if (place < 0) return;
      if (e / side == e % side) stiffness += a.blocks.value<W>(place);
    }
    for (int e = 0; e < side * side * side; ++e) {
      const double* const normal = normals + (k * side + e / (side * side)) * side;
      a.blocks.value<W>(a.find(first + e / side % side, first + e % side)) +=
          normal[e / side % side] * normal[e % side] * stiffness;
    }
  }
};

/// Writes a row of the diagonal's blocks. Rows beyond the matrix are those of the identity.
template <class W>
struct TakeBlockRow {
  static constexpr const char* name = "diagonal_blocks";
  using Types = WideTypes;
  CsrView a;
  int side;
  W* blocks;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (int c = 0; c < side; ++c) {
      const Index column = row / side * side + c;
      const Index k = row < a.rows ? a.find(row, column) : -1;
      blocks[row * side + c] = k >= 0 ? a.value<W>(k) : cast<W>(row >= a.rows && row == column ? 1.0 : 0.0);
    }
  }
};

struct ListBlockRow {
  static constexpr const char* name = "diagonal_blocks";
  RowWriter out;
  Index size;
  int side;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      for (Index column = row / side * side; column < smaller(size, (row / side + 1) * side); ++column)
        take(column, row * side + column % side);
    });
  }
};

}  // namespace lafem::detail::arch
