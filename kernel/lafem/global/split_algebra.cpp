#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/sparse/grid.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>

namespace lafem::detail {
namespace {

/// The entries in other ranks' columns.
GlobalEntries border_entries(const SplitCsr& a) {
  return a.halo ? entries_of(a.ghost, {a.rows}, a.columns(), 0, a.own.columns) : GlobalEntries{};
}

bool have_one_pattern(const CsrStorage& a, const CsrStorage& b) {
  if (a.rows != b.rows || a.nonzeros != b.nonzeros) return false;
  if (a.offsets.data() == b.offsets.data() && a.indices.data() == b.indices.data()) return true;
  return !collect<FirstIndex>(a.context, [&](FirstIndex* differs) {
            for_each(a.context, a.rows + 1, arch::CompareIndex{a.view().offsets, b.view().offsets, differs});
            for_each(a.context, a.nonzeros,
                     arch::CompareIndex{{a.indices.data(), false}, {b.indices.data(), false}, differs});
          }).found();
}

/// A rank's vector holds its share of each block, one after the other. So a block's entries keep their
/// owners, and move within each owner's range.
SplitCsr joined_blocks(const Grid& grid, const std::vector<SplitCsr>& blocks) {
  const Context& context = grid.context;
  const Ranges rows(context, grid.rows);
  const Ranges columns(context, grid.columns);
  std::vector<arch::Part> parts;
  GlobalEntries border;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    const Tile& tile = grid.tiles[k];
    const Index first_row = grid.axes[0].starts[tile.place[0]];
    const Index first_column = grid.axes[1].starts[tile.place[1]];
    parts.push_back({blocks[k].own, first_row, first_column, tile.factor});
    const std::vector<Index> first_columns = all_gather(context, columns.first() + first_column);
    const Ranges within = blocks[k].columns().ranges;
    for (const auto& [row, column, value] : border_entries(blocks[k])) {
      const int owner = within.owner(column);
      border.push_back({rows.first() + first_row + row - blocks[k].rows.first(),
                        first_columns[owner] + column - within.starts()[owner], tile.factor * value});
    }
  }
  return SplitCsr::assemble(context, arch::join(context.local(), grid.format, grid.rows, grid.columns, parts),
                            {rows}, {columns}, std::move(border));
}

std::optional<SplitCsr> grid_entries(const Grid& grid) {
  std::vector<SplitCsr> blocks;
  for (const Tile& tile : grid.tiles) {
    const std::optional<SplitCsr> block = split_entries(*tile.matrix);
    if (!block) return std::nullopt;
    blocks.push_back(tile.transposed ? transpose(*block, tile.conjugated) : *block);
  }
  return joined_blocks(grid, blocks);
}

}  // namespace

SplitCsr transpose(const SplitCsr& a, bool conjugated) {
  return SplitCsr::assemble(a.context, arch::transpose(a.extended(), conjugated), a.columns(), {a.rows});
}

SplitCsr scaled_copy(const SplitCsr& a, Cell factor) { return SplitBlocks(a).scaled_copy(factor).expanded(); }

SplitCsr matrix_sum(const SplitCsr& a, const SplitCsr& b) {
  return SplitCsr::assemble(a.context, arch::matrix_sum(a.own, b.own), {a.rows}, {a.columns().ranges},
                            joined<GlobalEntry>({border_entries(a), border_entries(b)}));
}

SplitCsr matrix_product(const SplitCsr& a, const SplitCsr& b) {
  const CsrStorage own_rows = b.extended();
  const Numbering columns = b.columns();
  GlobalEntries border;
  if (a.halo) {
    const auto [ghost_rows, their_columns] = fetch_rows(*a.halo, own_rows, columns);
    border = entries_of(arch::product(a.ghost, ghost_rows), {a.rows}, their_columns);
  }
  return SplitCsr::assemble(a.context, arch::product(a.own, own_rows), {a.rows}, columns, std::move(border));
}

Index assign_values(const SplitCsr& c, const SplitCsr& a) {
  const SplitCsr fresh =
      c.changed([](const CsrStorage& part) { return arch::zeros_like(part, part.format); });
  Index outside = FirstIndex::none;
  const auto note = [&](Index row) { outside = row < 0 ? outside : smaller(outside, c.rows.first() + row); };
  note(arch::add_entries({fresh.own.view()}, a.own, {1, 0}));
  if (c.halo) {
    const Numbering& columns = c.halo->numbering;
    GlobalEntries border;
    for (const auto& [row, column, value] : border_entries(a)) {
      if (!std::ranges::binary_search(columns.ghosts, column)) note(row - c.rows.first());
      else border.push_back({row - c.rows.first(), columns.ghost(column), value});
    }
    note(arch::add_entries({fresh.ghost.view()},
                           from_entries(c.own.context, c.own.format, c.own.rows, c.ghost.columns, border),
                           {1, 0}));
  }
  outside = std::ranges::min(all_gather(c.context, outside));
  if (outside != FirstIndex::none) return outside;
  arch::copy(c.own.context, c.own.value_view(), fresh.own.value_view());
  if (c.halo) arch::copy(c.own.context, c.ghost.value_view(), fresh.ghost.value_view());
  return -1;
}

bool have_one_pattern(const SplitBlocks& a, const SplitBlocks& b) {
  return a.own.height == b.own.height && have_one_pattern(a.own.blocks, b.own.blocks) &&
         (!a.halo ||
          (a.halo->numbering.ghosts == b.halo->numbering.ghosts && have_one_pattern(a.ghost, b.ghost)));
}

std::optional<CsrStorage> DerivedOperator::entries() const {
  const std::optional<SplitCsr> all = ranks_of(context) == nullptr ? derive_entries() : std::nullopt;
  return all ? std::optional(all->own) : std::nullopt;
}

bool DerivedOperator::take_diagonal(const VectorView& diagonal) const {
  const std::optional<SplitCsr> all = derive_entries();
  return all && SplitOperator(*all).take_diagonal(diagonal);
}

std::optional<SplitCsr> split_entries(const Operator& a) {
  const Operator* const body = &without_conversion(a);
  if (const auto* const split = dynamic_cast<const SplitOperator*>(body)) return split->matrix;
  if (const auto* const derived = dynamic_cast<const DerivedOperator*>(body))
    return derived->derive_entries();
  if (const auto* const grid = dynamic_cast<const Grid*>(body)) return grid_entries(*grid);
  const std::optional<CsrStorage> entries = body->entries();
  return entries ? std::optional(SplitCsr::of(*entries)) : std::nullopt;
}

std::optional<SplitBlocks> block_entries(const Operator& a) {
  if (const auto* const blocked = dynamic_cast<const BlockCsrOperator*>(&without_conversion(a)))
    return SplitBlocks::of({blocked->blocks, blocked->side, blocked->side});
  return split_entries(a);
}

}  // namespace lafem::detail
