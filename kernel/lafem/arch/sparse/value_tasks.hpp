// Work on the values of sparse matrices, row by row.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/product.hpp>

namespace lafem::detail::arch {

template <class V>
struct GatherValue {
  static constexpr const char* name = "gather_values";
  V* to;
  const V* from;
  RowOffsets places;
  bool conjugated;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    to[k] = conjugated ? conj(from[places[k]]) : from[places[k]];
  }
};

/// to = conj(from), which may be the same.
template <class V>
struct ConjugateValue {
  static constexpr const char* name = "conjugate";
  V* to;
  const V* from;

  LAFEM_HOST_DEVICE void operator()(Index i) const { to[i] = conj(from[i]); }
};

/// C += factor op(A). Notes the first row of A that has an entry for which C has no place.
template <class V>
struct AddRow {
  static constexpr const char* name = "add_entries";
  BlockCsrView c;
  CsrView a;
  V factor;
  bool transposed;
  bool conjugated;
  FirstIndex* outside;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const Index place = transposed ? c.find(a.indices[k], row) : c.find(row, a.indices[k]);
      const V value = conjugated ? conj(a.value<V>(k)) : a.value<V>(k);
      if (place < 0) outside->note(row);
      else c.blocks.template value<V>(place) += factor == cast<V>(1.0F) ? value : factor * value;
    }
  }
};

/// Writes factor times a row of A where its row of C goes on.
template <class V>
struct AppendRow {
  static constexpr const char* name = "append_rows";
  CsrView c;
  Column* columns;
  Index* next;
  CsrView a;
  Column shift;
  V factor;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k, ++next[row]) {
      columns[next[row]] = a.indices[k] + shift;
      c.value<V>(next[row]) = factor * a.value<V>(k);
    }
  }
};

template <class V>
struct FillBands {
  static constexpr const char* name = "fill_bands";
  BandedView bands;
  V* values;
  CsrView a;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    for (Index k = a.offsets[row], end = a.offsets[row + 1], band = 0; k < end; ++k) {
      while (bands.offsets[band] < a.indices[k] - row) ++band;
      values[row + band * bands.stride] = a.value<V>(k);
    }
  }
};

template <class V>
struct TakeDiagonal {
  static constexpr const char* name = "diagonal";
  V* diagonal;
  CsrView a;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index k = a.find(row, row);
    diagonal[row] = k < 0 ? V{} : a.value<V>(k);
  }
};

/// a_ij becomes left_i a_ij right_j; either may be null.
template <class V>
struct ScaleRow {
  static constexpr const char* name = "scale_entries";
  BlockCsrView a;
  const V* left;
  const V* right;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    a.each_in(row, [&](Index column, Index place) {
      V& value = a.blocks.template value<V>(place);
      if (left != nullptr) value = left[row] * value;
      if (right != nullptr) value = value * right[column];
    });
  }
};

}  // namespace lafem::detail::arch
