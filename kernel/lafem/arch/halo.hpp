// The kernels on either side of a message. What travels has a row for each entry, and a column for each
// vector.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/product.hpp>

namespace lafem::detail::arch {

template <class S>
struct PackEntry {
  static constexpr const char* name = "halo_pack";
  using Types = StorageTypes;
  S* packed;
  const S* x;
  const Column* indices;
  int count;
  Index entry_step;
  Index vector_step;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    for (int j = 0; j < count; ++j) packed[i * count + j] = x[indices[i] * entry_step + j * vector_step];
  }
};

/// Completes a Product in a row that has entries in other ranks' columns.
template <class T>
struct AddGhostTerms {
  static constexpr const char* name = "halo_product";
  CsrView ghost;
  const Column* rows;
  const T* packed;
  T* y;
  const T* weights;
  Factor alpha;
  int count;
  Index y_stride;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    const Index row = rows[i];
    const T factor = weights != nullptr ? weights[row] * alpha.value<T>() : alpha.value<T>();
    for (int j = 0; j < count; ++j) {
      T sum{};
      for (Index k = ghost.offsets[row], end = ghost.offsets[row + 1]; k < end; ++k)
        sum += ghost.value<T>(k) * packed[Index{ghost.indices[k]} * count + j];
      y[row + j * y_stride] += factor * sum;
    }
  }
};

/// Sums the copies of an entry in the order of their ranks, so that each rank that does gets the same bits.
template <class S>
struct SumCopies {
  static constexpr const char* name = "halo_sum";
  using Types = StorageTypes;
  static constexpr Column own_copy = -1;
  S* x;
  const S* packed;
  const Column* entries;
  const Index* offsets;
  const Column* places;  ///< in `packed`, or own_copy
  bool averages;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    using T = Compute<S>;
    const auto copy = [&](Index k) {
      return cast<T>(places[k] == own_copy ? x[entries[i]] : packed[places[k]]);
    };
    const T first = copy(offsets[i]);
    T rest{};  // an average takes it from the first, so that equal copies stay as they are
    for (Index k = offsets[i] + 1; k < offsets[i + 1]; ++k) rest += averages ? copy(k) - first : copy(k);
    x[entries[i]] =
        cast<S>(first + (averages ? Real<T>(1) / Real<T>(offsets[i + 1] - offsets[i]) : Real<T>(1)) * rest);
  }
};

}  // namespace lafem::detail::arch
