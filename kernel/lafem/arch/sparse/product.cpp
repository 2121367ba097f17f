#include <lafem/arch/engine/run.hpp>
#include <lafem/arch/sparse/product.hpp>

namespace lafem::detail {
namespace {

/// What a product with a matrix costs.
struct Load {
  const char* name;
  Format format;
  Index entries;
  Index bytes;
  bool takes_wider_vectors = false;
};

Load load_of(const CsrView& a) { return {"csr_product", a.format, a.nonzeros, a.bytes(), true}; }
Load load_of(const SellView& a) { return {"sell_product", a.format, a.nonzeros, a.bytes, true}; }

Load load_of(const BlockCsrView& a) {
  const Index entries = a.blocks.nonzeros * a.height * a.width;
  return {"bcsr_product", a.blocks.format, entries,
          a.blocks.bytes() + (entries - a.blocks.nonzeros) * bytes_of(a.blocks.format)};
}

Load load_of(const BandedView& a) {
  return {"banded_product", a.format, a.rows * a.bands, a.rows * a.bands * bytes_of(a.format)};
}

Load load_of(const IndirectView& a) {
  return {"transposed_product", a.csr.format, a.csr.nonzeros,
          a.csr.bytes() + a.csr.nonzeros * a.places.entry_bytes()};
}

}  // namespace

Product Product::only(int j) const {
  Product one = *this;
  one.count = 1;
  one.x = x.range(j * x_stride, x.size);
  one.y = y.range(j * y_stride, y.size);
  if (z != nullptr) one.z = static_cast<const char*>(z) + j * y_stride * bytes_of(y.format);
  return one;
}

template <class View>
void arch::multiply(const Queue& queue, const View& a, const Product& product) {
  const Load load = load_of(a);
  const Format vectors = product.y.format;
  if (product.x.format != vectors || (vectors != compute_format(load.format) &&
                                      !(load.takes_wider_vectors && vectors == wide_format(load.format)))) {
    fail_formats("apply", append(append(append(0, load.format), product.x.format), vectors));
  }
  if (((product.y.size == 0 || product.count == 0) && product.dot == nullptr) || queue.has_halted()) return;

  const Activity activity(queue.device, load.name);
  if (queue.device.is_host()) generic::multiply(a, product);
  else if constexpr (has_cuda) cuda::multiply(queue, a, product);

  if (const Partial dot{product.dot, Merge::sum}; dot.cell != nullptr && queue.ranks != nullptr)
    reduce_across(queue, {&dot, 1}, 0);

  const bool reads_third = product.dot != nullptr && product.dot_with != product.x.data &&
                           product.dot_with != product.y.data && product.dot_with != product.z;
  const Index terms =
      Index{product.may_read_z()} + Index{product.weights != nullptr} + Index{product.keep_y != 0};
  queue.device.count(
      {1,
       product.count * (load.entries + (terms + Index{product.dot != nullptr}) * product.y.size) *
           (is_complex_format(vectors) ? 8 : 2),
       load.bytes +
           product.count * (product.x.bytes() + (1 + terms + Index{reads_third}) * product.y.bytes())});
}

template void arch::multiply(const Queue&, const CsrView&, const Product&);
template void arch::multiply(const Queue&, const BlockCsrView&, const Product&);
template void arch::multiply(const Queue&, const BandedView&, const Product&);
template void arch::multiply(const Queue&, const IndirectView&, const Product&);
template void arch::multiply(const Queue&, const SellView&, const Product&);

}  // namespace lafem::detail
