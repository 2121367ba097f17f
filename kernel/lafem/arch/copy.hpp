#pragma once

#include <lafem/arch/engine/run.hpp>

namespace lafem::detail::arch {

/// y = x between different formats, rounded once.
struct Convert {
  static constexpr About about{"convert", 0, 0};
  template <class X, class Y>
  using Signature = Computes<Compute<X>, In<X>, Out<Y>>;

  using C = Complex<float>;
  using Z = Complex<double>;
  using Formats =
      List<List<double, float>, List<double, Half>, List<double, BFloat16>, List<double, C>, List<double, Z>,
           List<float, double>, List<float, Half>, List<float, BFloat16>, List<float, C>, List<float, Z>,
           List<Half, double>, List<Half, float>, List<Half, BFloat16>, List<Half, C>, List<Half, Z>,
           List<BFloat16, double>, List<BFloat16, float>, List<BFloat16, Half>, List<BFloat16, C>,
           List<BFloat16, Z>, List<C, Z>, List<Z, C>>;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T& y) const {
    y = x;
  }
};

/// y = x. Within one format the bits are kept, and the copy is made even on a queue that has halted.
inline void copy(const Queue& queue, const VectorView& y, const VectorView& x) {
  if (x.format != y.format) {
    run<Convert>(queue, x, y);
    return;
  }
  Vectors<2> vectors("copy");
  vectors.add<In<float>>(x);
  vectors.add<Out<float>>(y);
  if (x.data == y.data) return;
  queue.device.copy(y.data, x.data, x.bytes());
  queue.device.count({1, 0, vectors.bytes});
}

}  // namespace lafem::detail::arch
