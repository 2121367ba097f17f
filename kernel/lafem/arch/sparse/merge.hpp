// Rows that are sums of other rows: sparse products, and assembly from elements. Each entry adds its terms in
// a fixed order, so threads never change a result.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>

namespace lafem::detail {

/// `count` columns from the `first` of some list on, which go into a row, and what gives their values.
template <class Weight>
struct Source {
  Index first;
  Weight weight;
  int count;
};

// A set of terms says, for each of its `rows` tasks, which row of the result it is and which sources it sums.
// Each column of a source has `width` values. `place` names a term in messages. A GPU
// interleaves the terms of `at_once` sources.

/// Row i of A B is the sum of a_ij times row j of B.
template <class V>
struct ProductTerms {
  static constexpr int at_once = 4;
  CsrView a;
  CsrView b;

  LAFEM_HOST_DEVICE Index rows() const { return a.rows; }
  LAFEM_HOST_DEVICE int width() const { return 1; }
  LAFEM_HOST_DEVICE bool has_values() const { return true; }
  LAFEM_HOST_DEVICE Index row(Index task) const { return task; }
  LAFEM_HOST_DEVICE const RowOffsets& sources() const { return a.offsets; }

  LAFEM_HOST_DEVICE Source<V> source(Index k) const {
    const Index first = b.offsets[a.indices[k]];
    return {first, a.value<V>(k), static_cast<int>(b.offsets[a.indices[k] + 1] - first)};
  }
  LAFEM_HOST_DEVICE Column column(const Source<V>& s, int m) const { return b.indices[s.first + m]; }
  LAFEM_HOST_DEVICE V value(const Source<V>& s, int m, int /*part*/) const {
    return s.weight * b.value<V>(s.first + m);
  }
  LAFEM_HOST_DEVICE Index place(Index row, Index /*k*/, int /*m*/) const { return row; }

  /// The threads that take a row together: enough for a source, and to stage twice the result's mean row.
  Index threads_for(const CsrView& c) const { return larger(b.mean_length(), divide_up(c.mean_length(), 4)); }
};

/// A node's row is the sum of the rows that its elements have for it.
template <class V>
struct ElementTerms {
  static constexpr int at_once = 1;  // so that the bits do not depend on how elements are batched
  Index node_count;
  const Column* nodes;    ///< those that the elements use
  RowOffsets offsets;     ///< for every node, into the incidences
  RowOffsets incidences;  ///< element * row_nodes + the node's place in it
  int row_nodes;
  int column_nodes;
  const Column* columns;  ///< of each element
  bool columns_repeat;    ///< within an element
  int side;
  const V* matrices;  ///< column-major, with the unknowns of a node together
  V factor;

  LAFEM_HOST_DEVICE Index rows() const { return node_count; }
  LAFEM_HOST_DEVICE int width() const { return side * side; }
  LAFEM_HOST_DEVICE bool has_values() const { return matrices != nullptr; }
  LAFEM_HOST_DEVICE Index row(Index task) const { return nodes[task]; }
  LAFEM_HOST_DEVICE const RowOffsets& sources() const { return offsets; }

  /// Its weights are a row of an element's matrix, which starts at this place among the matrices.
  LAFEM_HOST_DEVICE Source<Index> source(Index k) const {
    const Index incidence = incidences[k];
    const Index element = incidences.wide ? incidence / row_nodes : static_cast<int>(incidence) / row_nodes;
    return {element * column_nodes, (element * row_nodes * (column_nodes * side - 1) + incidence) * side,
            column_nodes};
  }
  LAFEM_HOST_DEVICE Column column(const Source<Index>& s, int m) const { return columns[s.first + m]; }
  LAFEM_HOST_DEVICE V value(const Source<Index>& s, int m, int part) const {
    return factor *
           matrices[s.weight +
                    (side == 1 ? m * row_nodes : (m * side + part % side) * row_nodes * side + part / side)];
  }
  LAFEM_HOST_DEVICE Index place(Index /*row*/, Index k, int m) const {
    return incidences[k] * column_nodes + m;
  }

  /// Two threads would add to one entry at the same time if columns repeat.
  Index threads_for(const CsrView& /*c*/) const { return columns_repeat ? 1 : column_nodes * width(); }
};

namespace generic {
CsrStorage galerkin(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p);
/// Overwrites the values of C, whose pattern `galerkin` has found.
void galerkin_values(const CsrView& c, const CsrView& r, const CsrView& a, const CsrView& p);
CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b);
template <class V, template <class> class Terms>
void add_terms(const CsrView& c, const Terms<V>& terms, FirstIndex* outside);
}  // namespace generic

namespace cuda {
CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b);
template <class V, template <class> class Terms>
void add_terms(const Queue& queue, const CsrView& c, const Terms<V>& terms, FirstIndex* outside);
}  // namespace cuda

namespace arch {

/// The pattern of A B. The columns of A's rows may be in any order, and those of B's may repeat. Waits.
inline CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b) {
  const Activity activity(*device_of(context), "product_pattern");
  if constexpr (has_cuda) {
    if (!device_of(context)->is_host()) return cuda::product_pattern(context, a, b);
  }
  return generic::product_pattern(context, a, b);
}

/// Adds the terms to C, unless its values are null. Notes the first that C has no place for, if asked to.
template <class V, template <class> class Terms>
void add_terms(const Queue& queue, const CsrView& c, const Terms<V>& terms, FirstIndex* outside = nullptr) {
  if (terms.rows() == 0) return;
  const Activity activity(queue.device, "add_terms");
  if (queue.device.is_host()) generic::add_terms(c, terms, outside);
  else if constexpr (has_cuda) cuda::add_terms(queue, c, terms, outside);
}

}  // namespace arch

}  // namespace lafem::detail
