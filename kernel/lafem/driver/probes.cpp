#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/driver/measure.hpp>
#include <lafem/driver/probes.hpp>

namespace lafem::detail {
namespace {

constexpr double single_rounding = 1e-6;

}  // namespace

bool looks_hermitian(const CsrStorage& a, const VectorView& u, const VectorView& v,
                     const VectorView& product) {
  Device& device = *device_of(a.context);
  arch::fill_random(device, u, 1);
  arch::fill_random(device, v, 2);
  arch::multiply(device, a.view(), {product, v});
  const Cell forward = dot_of(device, u, product);
  arch::multiply(device, a.view(), {product, u});
  const Cell backward = dot_of(device, product, v);
  // Both are sums of terms with random signs, so their own size is about that of the product's norm.
  return magnitude(forward - backward) <= single_rounding * norm_of(device, product);
}

bool annihilates_constants(const CsrStorage& a, const VectorView& u, const VectorView& product) {
  Device& device = *device_of(a.context);
  arch::fill_random(device, u, 1);
  arch::multiply(device, a.view(), {product, u});
  const double typical = norm_of(device, product);
  arch::fill(device, u, Factor::of(1));
  arch::multiply(device, a.view(), {product, u});
  return norm_of(device, product) <= single_rounding * typical;
}

}  // namespace lafem::detail
