#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/container/sparse/connectivity.hpp>
#include <lafem/util/fail.hpp>

#include <optional>

namespace lafem {

namespace detail {
namespace {

constexpr int most_nodes_per_element = 4096;

Array<Column> upload(const Context& context, Index node_count, int per_element, IndexSpan nodes) {
  if (per_element < 1 || per_element > most_nodes_per_element || nodes.size() < 0 ||
      nodes.size() % per_element != 0)
    fail("Elements: {} node numbers do not make elements of {} nodes each, of which there may be 1 to {}",
         nodes.size(), per_element, most_nodes_per_element);
  check_sparse_shape("Elements", nodes.size() / per_element, node_count);
  Array<Column> narrow(context, nodes.size());
  device_of(context)->write(narrow.data(), narrow.bytes(), [&](void* piece, Index first, Index bytes) {
    constexpr Index width = sizeof(Column);
    for (Index k = first / width, i = 0; i < bytes / width; ++k, ++i) {
      if (nodes[k] < 0 || nodes[k] >= node_count)
        fail("Elements: element {} has the node {}, but there are {} nodes", k / per_element, nodes[k],
             node_count);
      static_cast<Column*>(piece)[i] = static_cast<Column>(nodes[k]);
    }
  });
  return narrow;
}

/// (node, element) times (element, node).
CsrStorage pattern_of(const Connectivity& rows, const Connectivity& columns) {
  const Context& context = rows.context;
  common_device("from_elements", context, columns.context);
  if (rows.count != columns.count)
    fail("from_elements: the rows have {} elements and the columns {}", rows.count, columns.count);
  const Array<Column> elements(context, rows.nodes.size());
  for_each(context, elements.size(),
           arch::DivideIndex{elements, rows.by_node.places.view(), rows.per_element});
  const CsrView left{rows.node_count, rows.count, elements.size(), rows.by_node.offsets.view(), elements};
  const CsrStorage right = arch::even_rows(context, columns.count, columns.node_count, columns.per_element,
                                           columns.sorted().first.buffer());
  return arch::product_pattern(context, left, right.view());
}

}  // namespace

std::pair<Array<Column>, bool> Connectivity::sorted() const {
  const Array<Column> copy(context, nodes.size());
  const auto repeat = collect<FirstIndex>(context, [&](FirstIndex* first) {
    for_each(context, count, arch::SortElement{nodes, copy, per_element, first});
  });
  return {copy, repeat.found()};
}

const Connectivity& connectivity_of(const Elements& elements) { return *elements.connectivity_; }

CsrStorage element_pattern(const std::vector<Elements>& rows, const std::vector<Elements>& columns) {
  if (rows.empty() || rows.size() != columns.size())
    fail(
        "from_elements: there are {} batches for the rows and {} for the columns; at least one pair is "
        "needed",
        rows.size(), columns.size());
  CsrStorage all = pattern_of(connectivity_of(rows[0]), connectivity_of(columns[0]));
  for (std::size_t i = 1; i < rows.size(); ++i) {
    common_device("from_elements", all.context, rows[i].context());
    if (rows[i].node_count() != all.rows || columns[i].node_count() != all.columns)
      fail("from_elements: batch {} is for {} x {} nodes, and the first for {} x {}", i, rows[i].node_count(),
           columns[i].node_count(), all.rows, all.columns);
    all = arch::united_pattern(all, pattern_of(connectivity_of(rows[i]), connectivity_of(columns[i])));
  }
  return all;
}

}  // namespace detail

Elements::Elements(const Context& context, Index node_count, int nodes_per_element, IndexSpan nodes) {
  const auto resident = detail::upload(context, node_count, nodes_per_element, nodes);
  detail::Connectivity c{context, nodes.size() / nodes_per_element, node_count, nodes_per_element, resident};
  c.by_node = detail::arch::group_by_key(context, resident, resident.size(), node_count);
  c.used = detail::arch::filled_rows(context, c.by_node.offsets.view(), node_count);
  c.repeats = c.sorted().second;
  connectivity_ = std::make_shared<const detail::Connectivity>(std::move(c));
}

const Context& Elements::context() const { return connectivity_->context; }
Index Elements::count() const { return connectivity_->count; }
Index Elements::node_count() const { return connectivity_->node_count; }
int Elements::nodes_per_element() const { return connectivity_->per_element; }

}  // namespace lafem
