// Boundary conditions on vectors and matrices, and element vectors' way into a vector.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// With no values, zeros.
template <class S>
struct SetEntry {
  static constexpr const char* name = "unit_filter";
  using Types = StorageTypes;
  S* v;
  const Index* indices;
  const Cell* values;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    v[indices[k]] = cast<S>(values != nullptr ? values[k] : Cell{});
  }
};

/// Each node has `side` orthonormal normals, of which the later may be zero.
template <class S>
struct RemoveNormals {
  static constexpr const char* name = "slip_filter";
  using Types = StorageTypes;
  static constexpr int most_components = 6;
  S* v;
  const Index* nodes;
  const double* normals;
  int side;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    S* const own = v + nodes[k] * side;
    Wide<S> entries[most_components]{};
    for (int c = 0; c < side; ++c) entries[c] = widen(own[c]);
    for (int i = 0; i < side; ++i) {
      const double* const normal = normals + (k * side + i) * side;
      Wide<S> along{};
      for (int c = 0; c < side; ++c) along += normal[c] * entries[c];
      for (int c = 0; c < side; ++c) entries[c] -= normal[c] * along;
    }
    for (int c = 0; c < side; ++c) own[c] = cast<S>(entries[c]);
  }
};

struct CheckDiagonalEntry {
  static constexpr const char* name = "check_diagonal";
  BlockCsrView a;
  const Index* rows;
  FirstIndex* missing;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    if (a.find(rows[k], rows[k]) < 0) missing->note(rows[k]);
  }
};

template <class V>
struct ReplaceRow {
  static constexpr const char* name = "filter_rows";
  BlockCsrView a;
  const Index* rows;
  V diagonal;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    a.each_in(rows[k], [&](Index column, Index place) {
      a.blocks.template value<V>(place) = column == rows[k] ? diagonal : V{};
    });
  }
};

struct NumberEntry {
  static constexpr const char* name = "number_entries";
  Column* numbers;
  const Index* indices;

  LAFEM_HOST_DEVICE void operator()(Index k) const { numbers[indices[k]] = static_cast<Column>(k); }
};

/// Moves a row's entries in fixed columns to the right-hand side, if there is one.
template <class V>
struct EliminateColumns {
  static constexpr const char* name = "eliminate_columns";
  BlockCsrView a;
  V* b;
  const Column* numbers;  ///< of each column among the values, or -1
  const Cell* values;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    a.each_in(row, [&](Index column, Index place) {
      if (numbers[column] < 0) return;
      V& entry = a.blocks.template value<V>(place);
      if (b != nullptr) b[row] -= entry * cast<V>(values[numbers[column]]);
      entry = V{};
    });
  }
};

/// One unknown adds what its elements have for it, in their order.
template <class V>
struct AddElementEntries {
  static constexpr const char* name = "assemble_vector";
  V* b;
  const V* vectors;
  const Column* nodes;
  RowOffsets offsets;
  RowOffsets incidences;
  int side;
  V factor;

  LAFEM_HOST_DEVICE void operator()(Index task) const {
    const Index node = nodes[task / side];
    V sum = b[node * side + task % side];
    for (Index k = offsets[node]; k < offsets[node + 1]; ++k)
      sum += factor * vectors[incidences[k] * side + task % side];
    b[node * side + task % side] = sum;
  }
};

}  // namespace lafem::detail::arch
