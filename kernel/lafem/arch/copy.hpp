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
  using FloatingFormats =
      List<List<double, float>, List<double, Half>, List<double, BFloat16>, List<double, C>, List<double, Z>,
           List<float, double>, List<float, Half>, List<float, BFloat16>, List<float, C>, List<float, Z>,
           List<Half, double>, List<Half, float>, List<Half, BFloat16>, List<Half, C>, List<Half, Z>,
           List<BFloat16, double>, List<BFloat16, float>, List<BFloat16, Half>, List<BFloat16, C>,
           List<BFloat16, Z>, List<C, Z>, List<Z, C>>;
  using FixedFormats = Join<Into<Fixed16, double, float, Half, BFloat16>, Into<ComplexFixed16, C, Z>>;
  using Formats = Join<FloatingFormats, FixedFormats, decltype(reversed(FixedFormats{}))>;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T& y) const {
    y = x;
  }
};

void copy_through_single(const Queue& queue, const VectorView& y, const VectorView& x);

/// y = x. Within one format the bits are kept, and the copy is made even on a queue that has halted.
inline void copy(const Queue& queue, const VectorView& y, const VectorView& x) {
  if (x.format != y.format) {
    if (is_complex_format(x.format) != is_complex_format(y.format) &&
        (is_fixed_format(x.format) || is_fixed_format(y.format))) {
      return copy_through_single(queue, y, x);
    }
    run<Convert>(queue, x, y);
    return;
  }
  Vectors<2> vectors("copy");
  vectors.add<In<float>>(x);
  vectors.add<Out<float>>(y);
  if (x.data == y.data) return;
  const Activity activity(queue.device, "copy");
  copy_bits(queue.device, y, x);
  queue.device.count({1, 0, vectors.bytes});
}

}  // namespace lafem::detail::arch
