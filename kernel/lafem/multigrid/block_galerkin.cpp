#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/block_galerkin.hpp>

namespace lafem::detail {
namespace {

using arch::NodeSlots;

CsrStorage in_blocks(const CsrStorage& a, const CsrStorage& pattern, const NodeSlots& rows,
                     const NodeSlots& columns) {
  CsrStorage blocks = arch::zeros_like(pattern, Format::float64, Index{rows.size} * columns.size);
  with_type(List<float, double>{}, a.format, [&]<class V>(V) {
    for_each(a.context, blocks.rows * rows.size,
             arch::GatherBlocks<V>{blocks.view(), a.view(), rows, columns});
  });
  return blocks;
}

CsrStorage block_product(const CsrStorage& pattern, const CsrStorage& a, const CsrStorage& b,
                         std::array<int, 3> sizes) {
  const Context& context = pattern.context;
  CsrStorage c = pattern.with_values(Format::float64, Index{sizes[0]} * sizes[2]);
  if (Device& device = *device_of(context); device.is_host()) {
    const Activity activity(device, "block_product");
    generic::multiply_blocks(c.view(), a.view(), b.view(), sizes);
    return c;
  }
  const Array<Column> rows(context, c.nonzeros);
  for_each(context, c.rows, arch::SpreadRowNumber{c.view(), rows});
  arch::with_shape(arch::BlockShapes{}, sizes, [&]<int n, int k, int m>(arch::BlockShape<n, k, m>) {
    for_each(context, c.nonzeros, arch::SumBlockProducts<n, k, m>{c.view(), rows, a.view(), b.view()});
  });
  return c;
}

}  // namespace

bool BlockGalerkin::suits(const NodeMembers& nodes, int coarse_size) {
  const auto is_built = [](std::array<int, 3> sizes) {
    return arch::with_shape(arch::BlockShapes{}, sizes, [](auto) {});
  };
  return is_built({nodes.size, nodes.size, coarse_size}) &&
         is_built({coarse_size, nodes.size, coarse_size}) &&
         (nodes.are_adjacent || arch::longest_row(nodes.members.context, nodes.members.view()) <= nodes.size);
}

BlockGalerkin::BlockGalerkin(NodeMembers nodes, int coarse_size, const CsrStorage& a, const CsrStorage& p)
    : nodes_(std::move(nodes)),
      coarse_size_(coarse_size),
      a_(a.with_values(Format::float64, 0)),
      p_(p),
      r_(Expansion{p}.transposed().pattern),
      image_(arch::product_pattern(a.context, a.view(), p.view())),
      coarse_(arch::product_pattern(a.context, r_.view(), image_.view())) {}

CsrStorage BlockGalerkin::operator()(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p) const {
  const NodeSlots fine = nodes_.slots();
  const int side = fine.size;
  const int m = coarse_size_;
  const CsrStorage image =
      block_product(image_, in_blocks(a, a_, fine, fine), in_blocks(p, p_, fine, {m}), {side, side, m});
  const CsrStorage blocks = block_product(coarse_, in_blocks(r, r_, {m}, fine), image, {m, side, m});
  return arch::write_rows(a.context, r.rows, p.columns, arch::ExpandRow{{}, {blocks.view(), m}},
                          blocks.nonzeros * m * m)
      .gather(blocks.values, Format::float64);
}

}  // namespace lafem::detail
