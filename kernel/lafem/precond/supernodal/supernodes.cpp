#include <lafem/arch/sparse/row_prefetch.hpp>
#include <lafem/precond/supernodal/supernodes.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <utility>

namespace lafem::detail::supernodal {
namespace {

constexpr Column none = -1;

/// Consecutive columns of the given order, each of which has all rows of the one before but its own.
struct Chain {
  Column first;
  Column end;
  Index rows_begin;  ///< where its rows lie in the common list, in any order
  Index rows_end;
  Column parent = none;  ///< the chain that has the first of its rows as a column
  Column next_sibling = none;

  Index row_count() const { return rows_end - rows_begin; }
};

/// A column has the rows of its own entries and of its children, and is the parent of the columns that have
/// it as their first row.
class Elimination {
 public:
  Elimination(std::span<const ordering::Pattern> patterns, std::span<const Column> order)
      : chain_of_(order.size()), first_child_(order.size(), none), listed_by_(order.size(), none) {
    const std::vector<Column> place_of = places_in(order);
    chains.reserve(order.size());
    for (Column column = 0; column < std::ssize(order); ++column) {
      const bool continues = column > 0 && listed_by_[column] == latest();
      if (!continues) open_chain(column);
      const Index listed = std::ssize(rows);
      for (const ordering::Pattern& pattern : patterns) {
        prefetch_rows(pattern.offsets, pattern.indices, order.subspan(column));
        for (const Column unknown : pattern.row(order[column])) list(place_of[unknown], column);
      }
      for (Column child = first_child_[column]; child != none; child = chains[child].next_sibling)
        list_rows_of(chains[child], column);
      if (continues && std::ssize(rows) > listed) branch_off(column, listed);
      chains.back().end = column + 1;
      chain_of_[column] = latest();
    }
    close_chain(std::ssize(rows));
    for (Chain& chain : chains) chain.parent = chain.parent != none ? chain_of_[chain.parent] : none;
  }

  std::vector<Chain> chains;
  std::vector<Column> rows;

 private:
  Column latest() const { return static_cast<Column>(chains.size()) - 1; }

  /// Adds a row to the latest chain, if it is new there and lies below this column's diagonal.
  void list(Column row, Column column) {
    if (row <= column || listed_by_[row] == latest()) return;
    listed_by_[row] = latest();
    rows.push_back(row);
  }

  void list_rows_of(const Chain& child, Column column) {
    for (Index k = child.rows_begin; k < child.rows_end; ++k) list(rows[k], column);
  }

  void open_chain(Column column) {
    close_chain(std::ssize(rows));
    chains.push_back({column, column, std::ssize(rows), 0});
  }

  /// The column has brought new rows, from this place on. So it starts a chain, whose child is the latest.
  void branch_off(Column column, Index new_rows) {
    close_chain(new_rows);
    chains.push_back({column, column, new_rows, 0});
    for (Index k = new_rows; k < std::ssize(rows); ++k) listed_by_[rows[k]] = latest();
    list_rows_of(chains[latest() - 1], column);
  }

  /// Drops the rows that have become its columns. Until all chains are known, its parent is a column.
  void close_chain(Index rows_end) {
    if (chains.empty()) return;
    Chain& chain = chains.back();
    const auto begin = rows.begin() + chain.rows_begin;
    const auto end =
        std::remove_if(begin, rows.begin() + rows_end, [&](Column row) { return row < chain.end; });
    chain.rows_end = end - rows.begin();
    if (begin == end) return;
    chain.parent = *std::min_element(begin, end);
    chain.next_sibling = std::exchange(first_child_[chain.parent], latest());
  }

  std::vector<Column> chain_of_;     // by column
  std::vector<Column> first_child_;  // by column
  std::vector<Column> listed_by_;    // by row: the last chain that has listed it
};

// Costs as multiples of that of adding one entry of an update to its place, as measured with AVX-512.
constexpr double cost_of_supernode = 600;
constexpr double cost_of_stored_entry = 6;  // clearing it, and reading it in the substitutions
constexpr double cost_of_multiply_add = 0.1;

/// Whether a child with these columns and rows should take on the further rows of its parent.
bool is_worth_joining(double width, double rows, double parents_height) {
  const double zeros = width * (parents_height - rows);
  return zeros * (cost_of_stored_entry + cost_of_multiply_add * parents_height) <
         cost_of_supernode + rows * rows / 2;
}

/// Chains joined into supernodes, each of which is known by its last chain.
struct Amalgamation {
  explicit Amalgamation(std::span<const Chain> chains)
      : last_of(chains.size()), widths(chains.size()), subtree_widths(chains.size()) {
    const auto count = static_cast<Column>(chains.size());
    for (Column c = 0; c < count; ++c) widths[c] = subtree_widths[c] = chains[c].end - chains[c].first;
    for (Column c = 0; c < count; ++c) {
      const Column parent = chains[c].parent;
      last_of[c] = c;
      if (parent == none) continue;
      subtree_widths[parent] += subtree_widths[c];
      if (!is_worth_joining(widths[c], double(chains[c].row_count()),
                            double(widths[parent] + chains[parent].row_count())))
        continue;
      widths[parent] += widths[c];
      last_of[c] = parent;
    }
    for (Column c = count - 1; c >= 0; --c) last_of[c] = last_of[last_of[c]];
  }

  std::vector<Column> last_of;
  std::vector<Column> widths;
  std::vector<Column> subtree_widths;
};

/// The first column of each chain in a postorder of the supernodes. The columns are dealt out from the last.
std::vector<Column> first_columns(std::span<const Chain> chains, const Amalgamation& joined) {
  std::vector<Column> firsts(chains.size());
  std::vector<Column> own_end(chains.size());
  std::vector<Column> childrens_end(chains.size());
  Column roots_end = chains.back().end;
  for (auto c = static_cast<Column>(chains.size()) - 1; c >= 0; --c) {
    if (joined.last_of[c] == c) {
      Column& end = chains[c].parent == none ? roots_end : childrens_end[joined.last_of[chains[c].parent]];
      own_end[c] = end;
      childrens_end[c] = end - joined.widths[c];
      end -= joined.subtree_widths[c];
    }
    firsts[c] = own_end[joined.last_of[c]] -= chains[c].end - chains[c].first;
  }
  return firsts;
}

}  // namespace

std::vector<Column> places_in(std::span<const Column> order) {
  std::vector<Column> places(order.size());
  for (Column place = 0; const Column unknown : order) places[unknown] = place++;
  return places;
}

Supernodes find_supernodes(std::span<const ordering::Pattern> patterns, std::span<const Column> order) {
  if (order.empty()) return {};
  const Elimination elimination(patterns, order);
  const std::vector<Chain>& chains = elimination.chains;
  const Amalgamation joined(chains);
  const std::vector<Column> firsts = first_columns(chains, joined);

  Supernodes result{std::vector<Column>(order.size()), {}};
  std::vector<Column> moved_to(order.size());
  std::vector<Column> last_chains;
  for (Column c = 0; c < std::ssize(chains); ++c) {
    for (Column column = chains[c].first, to = firsts[c]; column < chains[c].end; ++column, ++to)
      result.order[moved_to[column] = to] = order[column];
    if (joined.last_of[c] == c) last_chains.push_back(c);
  }
  std::ranges::sort(last_chains, {}, [&](Column c) { return firsts[c]; });

  result.list.resize(last_chains.size());
  parallel_ranges(std::ssize(last_chains), 256, [&](Index begin, Index end) {
    for (Index s = begin; s < end; ++s) {
      const Column c = last_chains[s];
      const Chain& last = chains[c];
      std::vector<Column> below(elimination.rows.begin() + last.rows_begin,
                                elimination.rows.begin() + last.rows_end);
      for (Column& row : below) row = moved_to[row];
      std::ranges::sort(below);
      result.list[s] = {firsts[c] + last.end - last.first - joined.widths[c], joined.widths[c],
                        std::move(below)};
    }
  });
  return result;
}

}  // namespace lafem::detail::supernodal
