#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/multigrid/node_members.hpp>

namespace lafem::detail {
namespace {

CsrStorage nodes_of_unknowns(const Context& context, Index rows, const Nodes& nodes) {
  if (!nodes.are_adjacent()) return arch::even_rows(context, rows, nodes.count, 1, nodes.of_unknown.buffer());
  const Array<Column> node_of = arch::numbers_up_to(context, rows);
  for_each(context, rows, arch::DivideIndex{node_of, {node_of.data(), false}, nodes.size});
  return arch::even_rows(context, rows, rows / nodes.size, 1, node_of.buffer());
}

}  // namespace

NodeMembers::NodeMembers(const Context& context, Index rows, const Nodes& nodes)
    : size(nodes.size),
      are_adjacent(nodes.are_adjacent()),
      node_of(nodes_of_unknowns(context, rows, nodes)),
      members(are_adjacent ? arch::even_rows(context, rows / size, rows, size,
                                             arch::numbers_up_to(context, rows).buffer())
                           : Expansion{node_of}.transposed().pattern) {}

CsrStorage NodeMembers::united(const CsrStorage& rows) const {
  return arch::product_pattern(rows.context, members.view(), rows.view());
}

Array<Column> NodeMembers::slot_numbers() const {
  Array<Column> numbers(node_of.context, node_of.rows);
  for_each(node_of.context, node_of.rows, arch::NumberSlot{slots(), numbers});
  return numbers;
}

BlockMatrix NodeMembers::blocks_of(WorkingMatrix& a) const {
  if (are_adjacent) {
    a.set_block_size(size);
    return a.blocks();
  }
  const CsrStorage& own = a.csr();
  const CsrStorage pattern = united(arch::product_pattern(own.context, own.view(), node_of.view()));
  BlockMatrix blocks = BlockMatrix::zeros_on(pattern, own.format, size, size);
  const Array<Column> numbers = slot_numbers();
  with_type(WideTypes{}, own.format, [&]<class W>(W) {
    for_each(own.context, own.rows, arch::GatherBlocks<W>{blocks.view(), own.view(), numbers});
  });
  return blocks;
}

BlockMatrix NodeMembers::rows_by_unknown(const BlockMatrix& a) const {
  if (are_adjacent) return a.has_product() ? a : a.expanded();
  const Array<Column> numbers = slot_numbers();
  return arch::select_rows(a.expanded(), {numbers.data(), false}, numbers.size());
}

}  // namespace lafem::detail
