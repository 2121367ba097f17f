#include <lafem/arch/scale.hpp>
#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

SplitBlocks SplitBlocks::of(const BlockMatrix& own) {
  SplitCsr shape = SplitCsr::of({own.context, own.format, own.rows, own.columns});
  CsrStorage blocks = own.blocks;
  blocks.context = shape.own.context;
  return {std::move(shape), {blocks, own.height, own.width}};
}

SplitBlocks SplitBlocks::assemble(const Context& context, BlockMatrix local, const Numbering& rows,
                                  const Numbering& columns, GlobalEntries further) {
  if (ranks_of(context) == nullptr && further.empty()) return of(local);
  CsrStorage entries = local.expanded();
  local.blocks = {local.context, local.format};
  const SplitCsr a = SplitCsr::assemble(context, std::move(entries), rows, columns, std::move(further));
  return {a, BlockMatrix::grouped(a.own, local.height, local.width)};
}

SplitBlocks SplitBlocks::in_format(Format format) const {
  SplitBlocks twin{*this, own.in_format(format)};
  if (halo) twin.ghost = ghost.in_format(format);
  return twin;
}

SplitBlocks SplitBlocks::scaled_copy(Cell factor) const {
  const auto scaled = [&](const auto& part) {
    auto copy = part.with_values(part.format);
    arch::scale(Queue::own_kernels(part.context), copy.value_view(), part.value_view(), {factor});
    return copy;
  };
  SplitBlocks twin{*this, scaled(own)};
  if (halo) twin.ghost = scaled(ghost);
  return twin;
}

}  // namespace lafem::detail
