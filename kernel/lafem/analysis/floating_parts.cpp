#include <lafem/analysis/census.hpp>
#include <lafem/analysis/floating_parts.hpp>
#include <lafem/arch/analysis/part_tasks.hpp>
#include <lafem/arch/engine/report.hpp>

namespace lafem::detail {
namespace {

/// A right-hand side is checked against each translation in a pass of its own, so only these parts are
/// listed.
constexpr Index most_listed_parts = 8;

/// The parts of each rank's own block.
struct Trees {
  Trees(const SplitBlocks& matrix, const Array<Column>& components, int component_count, double noise)
      : a(matrix) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(a.context, a.own.rows,
               arch::PlantRow<W>{a.view(), components, component_count, noise, forest()});
      // Two couplings of each row usually reach a support, and then the others need not be read (Sutton,
      // Ben-Nun and Barak, 2018).
      for (const Index neighbours : {Index{1}, max_columns}) {
        if (!gather()) return;
        for_each(a.context, a.own.rows, arch::LinkRow<W>{a.own.view(), forest(), roots, neighbours});
      }
      gather();
    });
  }

  arch::Forest forest() const { return {parents, free_bits}; }

  /// Returns whether a tree is still free.
  bool gather() {
    for_each(a.context, a.own.rows, arch::GatherBits{forest(), roots});
    return has_free_tree = collect<FirstIndex>(a.context, [&](FirstIndex* found) {
                             for_each(a.context, a.own.rows, arch::FindFreeRoot{roots, free_bits, found});
                           }).found();
  }

  /// Joins the trees across the ranks. Returns what DescribePart writes.
  WorkVector join(const Array<Index>& is_lowest_of_free_part) const {
    const Context& context = a.context;
    const Array<Index> lowest_rows(context, a.own.rows);
    const WorkVector parts(context, 2 * a.own.rows, Format::float64);
    for (bool starts = true;; starts = false) {
      for_each(context, a.own.rows,
               arch::DescribePart{roots, free_bits, a.rows.first(), lowest_rows, starts,
                                  static_cast<double*>(parts.data), is_lowest_of_free_part});
      if (!a.halo) return parts;
      const WorkVector all = a.with_ghosts(parts, 2);
      const auto changed = collect<FirstIndex>(context, [&](FirstIndex* first) {
        with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
          for_each(context, a.ghost.nonzeros > 0 ? a.own.rows : 0,
                   arch::LinkGhosts<W>{a.ghost.view(), forest(), roots, static_cast<const double*>(all.data),
                                       lowest_rows, first});
        });
      });
      if (on_all(context, !changed.found())) return parts;
    }
  }

  const SplitBlocks& a;
  Array<Column> parents{a.context, a.own.rows};
  Array<Column> roots{a.context, a.own.rows};
  Array<unsigned> free_bits{a.context, a.own.rows};
  bool has_free_tree = false;
};

}  // namespace

FloatingParts::FloatingParts(const SplitBlocks& a, const Nodes& nodes, double noise) {
  const Context& context = a.context;
  const int component_count = nodes.size <= arch::most_components ? nodes.size : 1;
  if (component_count > 1) components_ = a.with_ghosts(nodes.components_of(a));
  const Trees trees(a, components_, component_count, noise);
  if (on_all(context, !trees.has_free_tree)) return;

  const Array<Index> is_lowest(context, a.own.rows + 1);
  const WorkVector parts = trees.join(is_lowest);
  const Array<Column> lowest_rows = flagged_rows(context, is_lowest);
  count = total(context, lowest_rows.size());
  if (count == 0) return;
  parts_ = parts;
  const Index earlier = Ranges(context, lowest_rows.size()).first();
  for (Index k = 0; k < smaller(lowest_rows.size(), most_listed_parts - earlier); ++k) {
    const Column row = lowest_rows.get(k);
    const unsigned bits = trees.free_bits.get(row);
    for (int component = 0; component < component_count; ++component) {
      if ((bits >> component & 1) != 0) translations.push_back({a.rows.first() + row, component});
    }
  }
  translations = gather_on_first(context, std::move(translations));
  broadcast_all(context, translations);
}

void FloatingParts::write(const Context& context, const VectorView& v, const Translation& translation) const {
  if (!parts_) return;
  with_type(WideTypes{}, v.format, [&]<class W>(W) {
    for_each(context, v.size,
             arch::WriteTranslation<W>{static_cast<const double*>(parts_->data), components_, translation.row,
                                       translation.component, static_cast<W*>(v.data)});
  });
}

}  // namespace lafem::detail
