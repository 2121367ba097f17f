#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/block_matrix.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/grouping_tasks.hpp>

namespace lafem::detail {
namespace {

/// Finite-element codes usually store every entry of a block, and then one pass over the matrix does.
std::optional<BlockMatrix> full_blocks(const CsrStorage& a, int height, int width) {
  const Context& context = a.context;
  const Array<Index> lengths(context, a.rows / height + 1);
  const auto count = [&](FirstIndex* ragged) {
    for_each(context, a.rows / height, arch::CountFullBlocks{a.view(), height, width, lengths, ragged});
  };
  if (collect<FirstIndex>(context, count).found()) return std::nullopt;

  const BlockMatrix b =
      BlockMatrix::on(CsrStorage::with_lengths(context, a.columns / width, lengths), a.format, height, width);
  Column* const columns = b.blocks.columns_to_fill();
  for_each(context, b.blocks.rows, arch::SpreadRowNumber{b.blocks.view(), columns});
  const auto copy = [&](FirstIndex* ragged) {
    with_arithmetic_type(a.format, [&]<class V>(V) {
      for_each(context, b.blocks.nonzeros, arch::CopyFullBlock<V>{b.view(), columns, a.view(), ragged});
    });
  };
  return collect<FirstIndex>(context, copy).found() ? std::nullopt : std::optional(b);
}

}  // namespace

BlockMatrix BlockMatrix::grouped(const CsrStorage& a, int height, int width) {
  if (height == 1 && width == 1) return a;
  if (const std::optional<BlockMatrix> full = full_blocks(a, height, width)) return *full;
  BlockMatrix b = on(arch::block_pattern(a, height, width), a.format, height, width);
  with_arithmetic_type(
      a.format, [&]<class V>(V) { for_each(a.context, a.rows, arch::FillBlockRow<V>{b.view(), a.view()}); });
  return b;
}

BlockMatrix BlockMatrix::on(const CsrStorage& pattern, Format format, int height, int width) {
  return {pattern.with_values(format, Index{height} * width), height, width};
}

BlockMatrix BlockMatrix::zeros_on(const CsrStorage& pattern, Format format, int height, int width) {
  return {arch::zeros_like(pattern, format, Index{height} * width), height, width};
}

BlockMatrix BlockMatrix::in_format(Format value_format) const {
  if (value_format == format) return *this;
  BlockMatrix twin = with_values(value_format);
  arch::copy(context, twin.value_view(), value_view());
  return twin;
}

BlockMatrix BlockMatrix::adjoint() const {
  if (is_scalar()) return arch::transpose(blocks, true);
  const Expansion turned = Expansion{blocks}.transposed();
  BlockMatrix b = on(turned.pattern, format, width, height);
  with_arithmetic_type(format, [&]<class V>(V) {
    for_each(context, blocks.nonzeros, arch::TransposeBlock<V>{b.view(), view(), turned.places.view()});
  });
  return b;
}

CsrStorage BlockMatrix::expanded() const {
  if (is_scalar()) return blocks;
  return arch::write_rows(context, rows, columns, arch::ExpandRow{{}, view()}, nonzeros)
      .gather(blocks.values, format);
}

bool BlockMatrix::has_product() const {
  if (height == width) return height <= largest_square_block;
  return !is_complex_format(format) && with_block_shape(OblongBlocks{}, height, width, [](auto) {});
}

}  // namespace lafem::detail
