#include <lafem/arch/csr_product.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {

void apply(const Queue& queue, const VectorView& y, const CsrView& a, const VectorView& x,
           const Factor& alpha, const VectorView& z, const Factor& beta, Cell* dot) {
  if (x.size != a.columns || y.size != a.rows || z.size != a.rows ||
      (dot != nullptr && a.rows != a.columns)) {
    fail("apply: a {} x {} matrix cannot take a vector of size {} to one of size {}", a.rows, a.columns,
         x.size, y.size);
  }
  if (x.format != y.format || z.format != y.format ||
      (y.format != a.format && y.format != wide_format(a.format))) {
    fail_formats("apply", append(append(append(0, a.format), x.format), y.format));
  }
  if (overlap(y, x) || (z.data != y.data && overlap(y, z)) ||
      overlap(y.data, y.bytes(), a.values, a.nonzeros * bytes_of(a.format))) {
    fail("apply: the output overlaps the input vector or the matrix");
  }
  if ((a.rows == 0 && dot == nullptr) || queue.has_halted()) return;

  const Activity activity(queue.device, "csr_product");
  const CsrProduct product{a, x.data, z.data, y.data, alpha, beta, dot};
  if (queue.device.is_host()) generic::csr_product(product, y.format);
  else if constexpr (has_cuda) cuda::csr_product(queue, product, y.format);

  const bool reads_z = !beta.is_constant() || !(beta.constant == Cell{});
  const Index multiply_adds = a.nonzeros + (reads_z ? a.rows : 0) + (dot != nullptr ? a.rows : 0);
  queue.device.count({1, multiply_adds * (is_complex_format(a.format) ? 8 : 2),
                      a.bytes() + x.bytes() + y.bytes() + (reads_z ? z.bytes() : 0)});
}

}  // namespace lafem::detail::arch
