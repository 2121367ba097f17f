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

CsrStorage NodeMembers::spread(const CsrStorage& rows) const {
  return arch::write_rows(rows.context, node_of.rows, rows.columns,
                          arch::ExpandRow{{}, {rows.view()}, {node_of.indices.data(), false}})
      .pattern;
}

CsrStorage NodeMembers::pattern_of(const CsrStorage& a) const {
  if (!are_adjacent || size > arch::most_components)
    return united(arch::product_pattern(a.context, a.view(), node_of.view()));
  return arch::write_rows(a.context, members.rows, members.rows, arch::ListCoupledNodes{{}, a.view(), size})
      .pattern;
}

}  // namespace lafem::detail
