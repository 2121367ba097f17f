#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// A sum of products, as accurate as if taken in twice double precision (Ogita, Rump and Oishi, 2005).
struct CompensatedSum {
  double sum;
  double error = 0;

  LAFEM_HOST_DEVICE void add(double a, double b) {
    const double product = __builtin_fma(a, b, 0.0);  // a plain product might be fused into the next sum
    const double next = sum + product;
    const double taken = next - sum;
    error += (sum - (next - taken)) + (product - taken) + __builtin_fma(a, b, -product);
    sum = next;
  }

  LAFEM_HOST_DEVICE double value() const { return sum + error; }
};

template <class W>
struct ExactResidual {
  static constexpr const char* name = "exact_residual";
  static constexpr bool gains_by_avx2 = true;
  using Types = WideTypes;
  SplitView a;
  const W* x;
  const W* b;
  W* r;

  const W* ghosts;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    CompensatedSum re{real(b[row])};
    CompensatedSum im{imag(b[row])};
    a.each_in<W>(row, [&](Index column, W value) {
      const W entry = a.entry(column, x, ghosts);
      re.add(-real(value), real(entry));
      if constexpr (is_complex<W>) {
        re.add(value.im, entry.im);
        im.add(-value.re, entry.im);
        im.add(-value.im, entry.re);
      }
    });
    r[row] = cast<W>(Complex<double>{re.value(), im.value()});
  }
};

/// r = b - A x without the rounding errors of the products and their sum. All is in double precision.
inline void exact_residual(const Queue& queue, const VectorView& r, const SplitView& a, const VectorView& x,
                           const VectorView& b, const void* ghosts) {
  const auto run = [&](auto* y) {
    using W = std::remove_pointer_t<decltype(y)>;
    for_each(queue, r.size,
             ExactResidual<W>{a, static_cast<const W*>(x.data), static_cast<const W*>(b.data), y,
                              static_cast<const W*>(ghosts)});
  };
  if (is_complex_format(r.format)) run(static_cast<Complex<double>*>(r.data));
  else run(static_cast<double*>(r.data));
}

}  // namespace lafem::detail::arch
