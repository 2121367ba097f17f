#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// x = a, rounded once.
struct Fill {
  static constexpr About about{"fill", 0, 0};
  template <class S>
  using Signature = Computes<Wide<S>, Given, Out<S>>;
  using Formats = EveryFormat;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T a, T& x) const {
    x = a;
  }
};

inline void fill(const Queue& queue, const VectorView& x, const Factor& a) { run<Fill>(queue, a, x); }

}  // namespace lafem::detail::arch
