// The connected parts of a matrix's graph, by a union-find that all threads work on at once (Jaiganesh and
// Burtscher, 2018). A tree's root is its lowest row, so the outcome does not depend on the order of the
// threads. Rows of a part that is known to be held are not linked any further.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// The most unknowns at a node whose translations are looked at one by one.
inline constexpr int most_components = 8;

struct Forest {
  Column* parents;

  /// A bit for each component, which is set if adding a constant to it leaves the row's product as it is. A
  /// root gathers its whole tree's.
  unsigned* free_bits;

  /// It halves the path on its way.
  LAFEM_HOST_DEVICE Column root_of(Column row) const {
    for (Column parent = atomic_read(parents[row]); parent != row;) {
      const Column grandparent = atomic_read(parents[parent]);
      if (grandparent != parent) atomic_write(parents[row], grandparent);
      row = parent;
      parent = grandparent;
    }
    return row;
  }

  LAFEM_HOST_DEVICE void join(Column a, Column b) const {
    do {
      a = root_of(a);
      b = root_of(b);
    } while (a != b && !atomic_replace(parents[larger(a, b)], larger(a, b), smaller(a, b)));
  }

  LAFEM_HOST_DEVICE unsigned bits_of(Index row) const {
    return static_cast<unsigned>(atomic_read(reinterpret_cast<int&>(free_bits[row])));
  }

  /// Returns whether that has changed the root's bits.
  LAFEM_HOST_DEVICE bool keep_bits(Column root, unsigned bits) const {
    if ((bits_of(root) & ~bits) == 0) return false;
    atomic_clear_bits(free_bits[root], ~bits);
    return true;
  }
};

/// Finds each row's bits, and unless it is held hangs it on its first neighbour, if that comes earlier.
template <class W>
struct PlantRow {
  static constexpr const char* name = "floating_parts";
  using Types = WideTypes;
  static constexpr int at_once = 3;  // components in one pass over the row
  SplitView a;
  const Column* components;  ///< with the ghosts'; null if there is only one
  int component_count;
  double noise;
  Forest forest;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    Index first = row;
    unsigned bits = 0;
    unsigned reached = 0;
    for (int lowest = 0; lowest < component_count; lowest += at_once) {
      W sums[at_once]{};
      double size = 0;
      a.each_in<W>(row, [&](Index column, W value) {
        size += magnitude(value);
        if (column < first && !(value == W{})) first = column;
        if (components == nullptr) {
          sums[0] += value;
          return;
        }
        for (int c = 0; c < at_once; ++c) sums[c] += zero_if(components[column] != lowest + c, value);
        reached |= value == W{} ? 0 : 1U << components[column];
      });
      for (int c = 0; c < at_once; ++c)
        bits |= lowest + c < component_count && magnitude(sums[c]) <= noise * size ? 1U << (lowest + c) : 0;
    }
    // A held unknown that stands alone, such as a prescribed one, is not free in the components that it
    // lacks.
    if (components != nullptr && (bits >> components[row] & 1) == 0) bits &= reached;
    forest.free_bits[row] = bits;
    forest.parents[row] = static_cast<Column>(bits != 0 ? first : row);
  }
};

/// Notes each row's root, and passes its bits on to that.
struct GatherBits {
  static constexpr const char* name = "floating_parts";
  Forest forest;
  Column* roots;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    roots[row] = forest.root_of(static_cast<Column>(row));
    forest.keep_bits(roots[row], forest.bits_of(row));
  }
};

struct FindFreeRoot {
  static constexpr const char* name = "floating_parts";
  const Column* roots;
  const unsigned* free_bits;
  FirstIndex* found;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    if (roots[row] == row && free_bits[row] != 0) found->note(row);
  }
};

/// Joins a row that is not yet held to its last few neighbours on its own rank.
template <class W>
struct LinkRow {
  static constexpr const char* name = "floating_parts";
  using Types = WideTypes;
  BlockCsrView a;
  Forest forest;
  const Column* roots;
  Index neighbours;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    if (forest.free_bits[roots[row]] == 0) return;
    Index left = a.length(row);
    a.each_in(row, [&](Index column, Index k) {
      if (--left < neighbours && roots[column] != roots[row] && !(a.blocks.value<W>(k) == W{}))
        forest.join(roots[row], roots[column]);
    });
  }
};

/// Each row's part as two doubles, which can travel: the global index of the part's lowest row, and its bits.
struct DescribePart {
  static constexpr const char* name = "floating_parts";
  const Column* roots;
  const unsigned* free_bits;
  Index first_row;
  Index* lowest_rows;  ///< by root; `starts` fills it
  bool starts;
  double* parts;
  Index* is_lowest_of_free_part;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Column root = roots[row];
    if (starts) lowest_rows[row] = first_row + row;
    const Index lowest = starts ? first_row + root : lowest_rows[root];
    parts[2 * row] = double(lowest);
    parts[2 * row + 1] = free_bits[root];
    is_lowest_of_free_part[row] = lowest == first_row + row && free_bits[root] != 0 ? 1 : 0;
  }
};

/// A root learns what the other ranks know of its part.
template <class W>
struct LinkGhosts {
  static constexpr const char* name = "floating_parts";
  using Types = WideTypes;
  CsrView ghost;
  Forest forest;
  const Column* roots;
  const double* parts;  ///< the own rows', and then the ghosts'
  Index* lowest_rows;
  FirstIndex* changed;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const double* const own = parts + 2 * row;
    for (Index k = ghost.offsets[row]; own[1] != 0 && k < ghost.offsets[row + 1]; ++k) {
      if (ghost.value<W>(k) == W{}) continue;
      const double* const theirs = parts + 2 * (ghost.rows + ghost.indices[k]);
      atomic_min(lowest_rows[roots[row]], static_cast<Index>(theirs[0]));
      if (forest.keep_bits(roots[row], static_cast<unsigned>(theirs[1])) || theirs[0] < own[0])
        changed->note(row);
    }
  }
};

/// One in a component of a part, and zero elsewhere.
template <class W>
struct WriteTranslation {
  static constexpr const char* name = "floating_parts";
  using Types = WideTypes;
  const double* parts;
  const Column* components;  ///< null if there is only one
  Index lowest_row;
  int component;
  W* v;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const bool moves =
        parts[2 * row] == double(lowest_row) && (components == nullptr || components[row] == component);
    v[row] = cast<W>(moves ? 1.0 : 0.0);
  }
};

}  // namespace lafem::detail::arch
