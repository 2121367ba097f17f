// Finding the unknowns that share a node. Their rows reach the same nodes; and since a rigid translation
// costs no force, a row's couplings to any other component sum to zero.
#pragma once

#include <lafem/arch/analysis/part_tasks.hpp>
#include <lafem/arch/analysis/row_tasks.hpp>

namespace lafem::detail::arch {

/// Longer rows are passed over, since they would take long and belong to no usual node.
inline constexpr Index longest_node_row = 2048;

/// `size` unknowns at each of `nodes` nodes: node after node, or one component of all nodes after the other.
struct EvenLayout {
  int size;
  Column nodes;
  bool by_component;

  LAFEM_HOST_DEVICE Column node_of(Column unknown) const {
    return by_component ? unknown % nodes : unknown / size;
  }
  LAFEM_HOST_DEVICE Column component_of(Column unknown) const {
    return by_component ? unknown / nodes : unknown % size;
  }
  LAFEM_HOST_DEVICE Index unknown(Index node, int component) const {
    return by_component ? Index{component} * nodes + node : node * size + component;
  }
};

/// The sums of a row's couplings to each component.
template <class W>
struct ComponentSums {
  W sums[most_components]{};
  double sizes[most_components]{};

  LAFEM_HOST_DEVICE void add(Column component, W value) {
    sums[component] += value;
    sizes[component] += magnitude(value);
  }

  LAFEM_HOST_DEVICE bool couples_to_others(int own) const {
    bool couples = false;
    for (int c = 0; c < most_components; ++c) couples = couples || (c != own && sizes[c] > 0);
    return couples;
  }

  LAFEM_HOST_DEVICE bool couples_to_all(int count) const {
    bool couples = true;
    for (int c = 0; c < count; ++c) couples = couples && sizes[c] > 0;
    return couples;
  }

  /// The bound lets files with five digits pass.
  LAFEM_HOST_DEVICE bool others_cancel(int own) const {
    bool cancel = couples_to_others(own);
    for (int c = 0; c < most_components; ++c)
      cancel = cancel && (c == own || magnitude(sums[c]) <= 1e-4 * sizes[own]);
    return cancel;
  }
};

/// How many nodes of a sample were tried in one layout, and how many passed each test.
struct LayoutVotes {
  int tried = 0;
  int alike = 0;       ///< all of a node's rows reach the same nodes
  int coupled = 0;     ///< to every component, as the lines or layers of a grid are not
  int cancelling = 0;  ///< the couplings to other components sum to zero
};

struct NodeVotes {
  LayoutVotes even[2][most_components + 1];  ///< by `by_component` and by the size
  int twins[most_components + 1]{};  ///< by the number of rows with a sampled one's pattern; 0 for more

  void add(const NodeVotes& other) {
    for (int size = 0; size <= most_components; ++size) {
      twins[size] += other.twins[size];
      for (int order = 0; order < 2; ++order) {
        for (const auto count :
             {&LayoutVotes::tried, &LayoutVotes::alike, &LayoutVotes::coupled, &LayoutVotes::cancelling})
          even[order][size].*count += other.even[order][size].*count;
      }
    }
  }
};

/// Whether two rows store the same columns.
LAFEM_HOST_DEVICE bool are_twins(const CsrView& a, Index row, Index other) {
  const Index length = a.length(row);
  bool same = length == a.length(other);
  for (Index k = 0; same && k < length; ++k)
    same = a.indices[a.offsets[row] + k] == a.indices[a.offsets[other] + k];
  return same;
}

/// A row and the rows of its columns that have the same pattern. Without a diagonal entry it stands alone.
struct Twins {
  Index first;
  int place = 0;  ///< of the row among them
  int count = 1;

  LAFEM_HOST_DEVICE Twins(const CsrView& a, Index row) : first(row) {
    if (a.length(row) > longest_node_row || a.find(row, row) < 0) return;
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      const Index other = a.indices[k];
      if (other == row || !are_twins(a, row, other)) continue;
      first = smaller(first, other);
      place += other < row ? 1 : 0;
      ++count;
    }
  }
};

/// Tries every even layout on a sample of a rank's own block, and counts the twins in it.
template <class W>
struct SampleNodes {
  static constexpr const char* name = "sample_nodes";
  using Types = WideTypes;
  static constexpr int trials = 2 * most_components;  ///< for each sample
  CsrView a;
  Index samples;
  NodeVotes* votes;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index sample = k % samples;
    const auto size = static_cast<int>(k / samples / 2 + 1);
    const bool by_component = k / samples % 2 == 1;
    if (size == 1 && !by_component) {
      const Index row = sampled(sample, samples, a.rows);
      const int count = Twins(a, row).count;
      if (a.length(row) > 1) atomic_add(votes->twins[count <= most_components ? count : 0], 1);
    }
    const Index nodes = a.rows / size;
    if (size > 1 && a.rows % size == 0 && sample < nodes)
      try_node({size, static_cast<Column>(nodes), by_component},
               sampled(sample, smaller(samples, nodes), nodes));
  }

  /// The nodes that a row reaches are told by the least and the greatest of their random keys (Broder, 1997),
  /// which also works where an export has dropped a block's zeros.
  LAFEM_HOST_DEVICE void try_node(const EvenLayout& layout, Index node) const {
    Bits64 first_keys[2]{};
    bool alike = true;
    ComponentSums<W> sums;
    for (int component = 0; component < layout.size && alike; ++component) {
      const Index row = layout.unknown(node, component);
      if (a.length(row) <= 1 || a.length(row) > smaller(longest_node_row, a.rows - 1)) return;
      Bits64 keys[2]{~Bits64{0}, 0};
      for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        const Bits64 key = random_bits(layout.node_of(a.indices[k]));
        keys[0] = smaller(keys[0], key);
        keys[1] = larger(keys[1], key);
        if (component == 0) sums.add(layout.component_of(a.indices[k]), a.value<W>(k));
      }
      if (component == 0) first_keys[0] = keys[0], first_keys[1] = keys[1];
      alike = keys[0] == first_keys[0] && keys[1] == first_keys[1];
    }
    LayoutVotes& own = votes->even[layout.by_component ? 1 : 0][layout.size];
    atomic_add(own.tried, 1);
    if (!alike) return;
    atomic_add(own.alike, 1);
    if (sums.couples_to_all(layout.size)) atomic_add(own.coupled, 1);
    if (sums.others_cancel(0)) atomic_add(own.cancelling, 1);
  }
};

struct SpellOutLayout {
  static constexpr const char* name = "number_nodes";
  EvenLayout layout;
  Column* nodes;
  Column* components;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    nodes[row] = layout.node_of(static_cast<Column>(row));
    components[row] = layout.component_of(static_cast<Column>(row));
  }
};

/// Twins make a node, which is named by its first row. If it has all of its unknowns, their order gives their
/// components; else those are still unknown, and get the number `size`. More twins than that each stand
/// alone.
struct GroupTwins {
  static constexpr const char* name = "number_nodes";
  CsrView a;
  int size;
  Column* first_rows;
  Column* components;
  Index* is_first;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Twins twins(a, row);
    const Index first = twins.count <= size ? twins.first : row;
    first_rows[row] = static_cast<Column>(first);
    components[row] = twins.count == size ? twins.place : size;
    is_first[row] = first == row ? 1 : 0;
  }
};

/// An unknown of an incomplete node takes the component that it is most negatively coupled to. Every row then
/// votes on whether the components make sense.
template <class W>
struct AdoptComponent {
  static constexpr const char* name = "number_nodes";
  using Types = WideTypes;
  SplitView a;
  int size;
  const Column* certain;  ///< as GroupTwins has left them
  const Column* before;   ///< with the ghosts'
  Column* after;
  Column* cancels;  ///< 1 if the row's couplings to the other components do, and else 0

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    ComponentSums<W> sums;
    a.each_in<W>(row, [&](Index column, W value) {
      if (column != row && before[column] < size) sums.add(before[column], value);
    });
    Column best = certain[row] < size ? certain[row] : 0;
    for (int c = 1; certain[row] == size && c < size; ++c)
      best = real(sums.sums[c]) < real(sums.sums[best]) ? c : best;
    after[row] = best;
    cancels[row] = sums.others_cancel(best) ? 1 : 0;
  }
};

}  // namespace lafem::detail::arch
