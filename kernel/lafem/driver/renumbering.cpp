#include <lafem/analysis/locality.hpp>
#include <lafem/arch/analysis/locality_tasks.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/driver/renumbering.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>

namespace lafem::detail {
namespace {

/// For each rank. A vector of fewer doubles stays in a core's cache in any order, and blocks gain less than a
/// copy of a small matrix costs.
constexpr Index least_scattered_rows = Index{1} << 17;
constexpr Index least_rows = Index{1} << 13;

/// permuted() would be slow with longer ones.
constexpr Index longest_sortable_row = 1024;

bool depends_on_order(const SolveOptions& options) {
  using enum Preconditioner;
  const auto is_indifferent = [](Preconditioner kind) {
    return kind == automatic || kind == none || kind == jacobi || kind == chebyshev || kind == multigrid;
  };
  const int dimensions = options.coordinates.dimensions;
  return !is_indifferent(options.preconditioner) || !is_indifferent(options.multigrid.smoother) ||
         !options.filter.empty() || options.user_preconditioner || options.preconditioner_matrix ||
         !options.multigrid.prolongations.empty() || options.gradient || options.schur_matrix ||
         !options.fields.empty() ||
         (dimensions > 0 && options.block_size > 0 && options.block_size != dimensions);
}

/// Other operators would have to be copied for a look.
std::optional<SplitBlocks> entries_at_hand(const Operator& a) {
  const bool is_stored = dynamic_cast<const BlockCsrOperator*>(&a) != nullptr ||
                         dynamic_cast<const SplitOperator*>(&a) != nullptr;
  return is_stored ? block_entries(a) : std::nullopt;
}

Nodes nodes_in(const Operator& a, const SplitBlocks& entries, const SolveOptions& options) {
  const int dimensions = options.coordinates.dimensions;
  if (!entries.own.is_scalar()) return {entries.own.height};
  const auto wide = [&] { return entries.in_format(wide_format(a.format)).expanded(); };
  if (dimensions > 0) return order_of_nodes(wide(), dimensions);
  const auto* const split = dynamic_cast<const SplitOperator*>(&a);
  const int given = options.block_size > 0
                        ? options.block_size
                        : (split != nullptr && split->block_size > 1 ? split->block_size : 0);
  return given > 0 ? Nodes{given} : find_even_nodes(wide(), false);
}

CsrStorage graph_of_nodes(const BlockMatrix& a, const Nodes& nodes) {
  const Index count = a.rows / nodes.size;
  if (a.height == nodes.size) return a.blocks;
  return nodes.are_adjacent() ? arch::block_pattern(a.blocks, nodes.size, nodes.size)
                              : arch::submatrix(a.blocks, {0, count}, {0, count});
}

/// The entries in other ranks' columns, by their new global indices.
GlobalEntries renumbered_border(const SplitBlocks& a, const Array<Column>& places) {
  const std::vector<Column> numbers = a.with_ghosts(places).to_vector();
  const Numbering& columns = a.halo->numbering;
  GlobalEntries entries = entries_of(a.ghost_after_own(), {a.rows}, columns);
  for (auto& [row, column, value] : entries) {
    row = a.rows.first() + numbers[row - a.rows.first()];
    column = a.rows.starts()[a.rows.owner(column)] + numbers[columns.local(column)];
  }
  return entries;
}

}  // namespace

Renumbering::Renumbering(const Operator& a, const SolveOptions& options) {
  const Context& context = a.context;
  const Index mean_rows = total(context, a.rows) / rank_count(context);
  std::optional<SplitBlocks> entries = mean_rows < least_rows || !on_all(context, !depends_on_order(options))
                                           ? std::nullopt
                                           : entries_at_hand(a);
  if (!entries) return;
  const BlockMatrix& own = entries->own;
  const Nodes nodes = nodes_in(a, *entries, options);
  const int given = larger(options.block_size, options.coordinates.dimensions);
  const bool is_partitioned_alike = !entries->halo || entries->halo->numbering.ranges == entries->rows;
  if (!on_all(context,
              is_partitioned_alike && own.rows % nodes.size == 0 && (given == 0 || given == nodes.size)))
    return;
  const int stride = nodes.are_adjacent() ? nodes.size / own.height : 1;
  const bool scatters =
      mean_rows >= least_scattered_rows && !on_all(context, !is_scattered(own.blocks, stride));
  if (!scatters && nodes.are_adjacent()) return;
  if (!on_all(context, arch::longest_row(own.context, own.blocks.view()) <= longest_sortable_row)) return;

  const Index count = own.rows / nodes.size;
  const Array<Column> order =
      scatters ? compact_order(graph_of_nodes(own, nodes)) : arch::numbers_up_to(context, count);
  const auto of_unknowns = [&](bool by_component) {
    Array<Column> unknowns(context, own.rows);
    for_each(context, own.rows,
             arch::OrderUnknown{{nodes.size, static_cast<Column>(count), by_component}, order, unknowns});
    return unknowns;
  };
  const Array<Column> rows = of_unknowns(!nodes.are_adjacent());
  users_order = {rows, inverse_order(context, rows), nodes.are_adjacent() ? rows : of_unknowns(false)};
  node_order = nodes.order;
  blocks_ = own.is_scalar() ? rows : order;
  entries->own.blocks.values = {};
  pattern_ = std::move(entries);
}

bool Renumbering::suits(const Operator& a) const {
  if (!pattern_ || a.context != pattern_->context) return false;
  const std::optional<SplitBlocks> entries = entries_at_hand(a);
  return entries && on_all(a.context, a.rows == a.columns && have_one_pattern(*entries, *pattern_));
}

std::shared_ptr<const Operator> Renumbering::operator()(const std::shared_ptr<const Operator>& a) const {
  const std::optional<SplitBlocks> entries = pattern_ ? entries_at_hand(*a) : std::nullopt;
  if (!entries) return a;
  const BlockMatrix own = permuted(entries->own, blocks_);
  const auto* const split = dynamic_cast<const SplitOperator*>(a.get());
  if (split == nullptr) return product_with(own);
  const auto copy = std::make_shared<SplitOperator>(
      SplitCsr::assemble(a->context, own.blocks, {entries->rows}, {entries->rows},
                         entries->halo ? renumbered_border(*entries, users_order.places) : GlobalEntries{}));
  copy->row_ids = split->row_ids;
  copy->block_size = split->block_size;
  return copy;
}

}  // namespace lafem::detail
