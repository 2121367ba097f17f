#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// |x|, or its square.
template <bool root>
struct Measure {
  static constexpr About about{root ? "norm2" : "norm2sqr", 2, 4};
  template <class S>
  using Signature = Computes<Compute<S>, In<S>, Reduce<Select<root, Norm<S>, SumOfSquares>>>;
  using Formats = EveryFormat;

  template <class T, class Squares>
  LAFEM_HOST_DEVICE void operator()(T x, Squares& squares) const {
    squares.add(x);
  }
};
using Norm2 = Measure<true>;
using Norm2Sqr = Measure<false>;

/// Sums |x|.
struct Norm1 {
  static constexpr About about{"norm1", 1, 5};
  template <class S>
  using Signature = Computes<Compute<S>, In<S>, Reduce<Sum<double>>>;
  using Formats = EveryFormat;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, Sum<double>& sum) const {
    sum.add(magnitude(x));
  }
};

bool try_cublas(Norm2, const Queue& queue, const VectorView& x, Cell* result);

inline void norm2sqr(const Queue& queue, Cell* result, const VectorView& x) {
  run<Norm2Sqr>(queue, x, result);
}

inline void norm2(const Queue& queue, Cell* result, const VectorView& x) {
  // The guarded sum takes a CPU longer than reading the vector, and there a second try costs no wait.
  if (queue.device.is_host() && !queue.has_halted()) {
    norm2sqr(queue, result, x);
    if (result->re >= DoublesNorm::least_trusted && result->re <= DoublesNorm::greatest_trusted) {
      result->re = __builtin_sqrt(result->re);
      return;
    }
  }
  run<Norm2>(queue, x, result);
}

}  // namespace lafem::detail::arch
