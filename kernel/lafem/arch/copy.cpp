#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/work_vector.hpp>

namespace lafem::detail::arch {

/// From real to complex with block fixed point on either side, which is too rare to have loops of its own.
void copy_through_single(const Queue& queue, const VectorView& y, const VectorView& x) {
  if (is_complex_format(x.format)) fail_formats("convert", append(append(0, x.format), y.format));
  const WorkVector between(queue.device, x.size,
                           is_fixed_format(x.format) ? Format::float32 : Format::complex64);
  copy(queue, between, x);
  copy(queue, y, between);
}

}  // namespace lafem::detail::arch
