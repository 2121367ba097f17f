// Moving entries through a list of indices.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/runtime/factor.hpp>

namespace lafem::detail {

/// `size` indices into a vector of `extent` entries, and the same grouped by the entry that they point to.
struct IndexMapView {
  Index size;
  Index extent;
  Index distinct;
  RowOffsets indices;
  RowOffsets by_target;  ///< the places 0 ... size - 1, ordered by their index
  RowOffsets groups;     ///< distinct + 1 offsets into those
};

namespace arch {

template <class S>
struct Gather {
  static constexpr const char* name = "gather";
  using Types = StorageTypes;
  S* y;
  const S* x;
  RowOffsets indices;

  LAFEM_HOST_DEVICE void operator()(Index i) const { y[i] = x[indices[i]]; }
};

/// One task sums all that goes to an entry, in the order of the list, so there are no atomics.
template <class S>
struct ScatterAdd {
  static constexpr const char* name = "scatter_add";
  using Types = StorageTypes;
  S* y;
  const S* x;
  IndexMapView map;
  Factor a;

  LAFEM_HOST_DEVICE void operator()(Index group) const {
    using T = Compute<S>;
    T sum{};
    for (Index k = map.groups[group]; k < map.groups[group + 1]; ++k) sum += cast<T>(x[map.by_target[k]]);
    S& entry = y[map.indices[map.by_target[map.groups[group]]]];
    entry = cast<S>(cast<T>(entry) + a.value<T>() * sum);
  }
};

/// y_i = x_map(i). If the two are the very same, it goes through a copy.
void gather(const Queue& queue, const VectorView& y, const VectorView& x, const IndexMapView& map);

/// y_map(i) += a x_i. The two must lie apart.
void scatter_add(const Queue& queue, const VectorView& y, const VectorView& x, const IndexMapView& map,
                 const Factor& a);

}  // namespace arch
}  // namespace lafem::detail
