#include <lafem/arch/amg/block_products.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/block_galerkin.hpp>

namespace lafem::detail {
namespace {

/// It finds the pattern if that is not yet known.
BlockMatrix block_product(std::optional<CsrStorage>& pattern, const BlockMatrix& a, const BlockMatrix& b) {
  const Context& context = a.context;
  const CsrView left = a.blocks.view();
  const CsrView right = b.blocks.view();
  if (!pattern) pattern = arch::product_pattern(context, left, right);
  BlockMatrix c = BlockMatrix::on(*pattern, Format::float64, a.height, b.width);
  const CsrView result = c.blocks.view();
  const std::array sizes{a.height, a.width, b.width};
  if (Device& device = *device_of(context); device.is_host()) {
    const Activity activity(device, "block_product");
    generic::multiply_blocks(result, left, right, sizes);
    return c;
  }
  const Array<Column> rows(context, result.nonzeros);
  for_each(context, result.rows, arch::SpreadRowNumber{result, rows});
  arch::with_shape(arch::ProductShapes{}, sizes, [&]<int n, int k, int m>(arch::ProductShape<n, k, m>) {
    for_each(context, result.nonzeros, arch::SumBlockProducts<n, k, m>{result, rows, left, right});
  });
  return c;
}

}  // namespace

bool BlockGalerkin::suits(const BlockMatrix& p) {
  const auto is_built = [](std::array<int, 3> sizes) {
    return arch::with_shape(arch::ProductShapes{}, sizes, [](auto) {});
  };
  return !is_complex_format(p.format) && is_built({p.height, p.height, p.width}) &&
         is_built({p.width, p.height, p.width});
}

BlockMatrix BlockGalerkin::operator()(WorkingMatrix& a) {
  const BlockMatrix image = block_product(image_, nodes_.blocks_of(a), p_.in_format(Format::float64));
  return block_product(coarse_, r_.in_format(Format::float64), image);
}

}  // namespace lafem::detail
