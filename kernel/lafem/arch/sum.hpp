#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// Sums x.
struct SumEntries {
  static constexpr About about{"sum", 1, 2};
  template <class S>
  using Signature = Computes<Wide<S>, In<S>, Reduce<Sum<Wide<S>>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, Sum<T>& sum) const {
    sum.add(x);
  }
};

inline void sum(const Queue& queue, Cell* result, const VectorView& x) { run<SumEntries>(queue, x, result); }

}  // namespace lafem::detail::arch
