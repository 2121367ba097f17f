#pragma once

#include <lafem/precond/supernodal/supernodes.hpp>

namespace lafem::detail::supernodal {

/// Consecutive columns of a supernode, from their diagonal down, as a dense matrix that is stored by columns.
struct Panel {
  Column first;  ///< its first column, which is also its first row
  int width;
  int height;
  Index rows;    ///< where its rows start in Layout::rows
  Index values;  ///< where its entries start in a factor
  Column task;

  /// The next panel of its supernode, or else the first of the parent supernode; -1 for a root. All that its
  /// rows lead to comes after that.
  Column parent;
};

/// A panel that updates a later one, since some of its rows are that one's columns.
struct Source {
  Column panel;
  int first_row;  ///< of those, counted within the panel
  int row_count;
};

/// Consecutive panels that one thread works on: either whole subtrees, or a single panel near the root.
struct Task {
  Column first_panel;
  Column end_panel;
  bool is_near_root;
};

/// How a triangular factor is stored, and how its work is shared. It depends on the pattern alone, so the
/// number of threads never changes a result.
struct Layout {
  /// A panel's columns and a vector of its width stay in the caches of one core.
  static constexpr int widest_panel = 128;

  Layout() = default;
  explicit Layout(Supernodes supernodes);

  std::span<const Column> rows_of(const Panel& panel) const {
    return {rows.data() + panel.rows, static_cast<std::size_t>(panel.height)};
  }

  /// They are in the order of their panels.
  std::span<const Source> sources_of(Column panel) const {
    return {sources.data() + source_starts[panel], sources.data() + source_starts[panel + 1]};
  }

  Index bytes() const;

  std::vector<Column> order;     ///< the unknown of each column
  std::vector<Column> place_of;  ///< the column of each unknown
  std::vector<Panel> panels;
  std::vector<Column> panel_of;  ///< by column
  std::vector<Column> rows;
  std::vector<Index> source_starts;
  std::vector<Source> sources;
  std::vector<Task> tasks;  ///< each comes after those that have its sources

  int tallest_panel = 0;
  Index entries = 0;         ///< on and below the diagonal
  Index stored_entries = 0;  ///< with the diagonal blocks whole, and padding after each task
  double flops = 0;          ///< of a real symmetric factorisation

 private:
  void cut_into_panels(const Supernodes& supernodes);
  void link_parents();
  void list_sources();
  void share_work();
};

}  // namespace lafem::detail::supernodal
