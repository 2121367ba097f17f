#pragma once

#include <lafem/arch/engine/run.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// Each real number in x is drawn from (-1, 1) in double precision, and rounded.
struct FillRandom {
  static constexpr About about{"fill_random", 0, 0};
  template <class S>
  using Signature = Computes<Wide<S>, Position, Out<S>>;
  using Formats = EveryFormat;

  LAFEM_HOST_DEVICE void operator()(Index i, double& x) const { x = random_uniform(2 * Bits64(i)); }
  LAFEM_HOST_DEVICE void operator()(Index i, Complex<double>& x) const {
    x = {random_uniform(2 * Bits64(i)), random_uniform(2 * Bits64(i) + 1)};
  }
};

/// The seed picks the place in one long sequence where a vector starts.
inline Index random_start(Bits64 seed) { return static_cast<Index>(random_bits(seed) >> 2); }

inline void fill_random(const Queue& queue, const VectorView& x, Bits64 seed) {
  run<FillRandom>(queue, random_start(seed) + entries_before(queue, x.size), x);
}

}  // namespace lafem::detail::arch
