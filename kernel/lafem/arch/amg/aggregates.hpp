// Aggregates around roots that lie at least three strong couplings apart (Bell, Dalton and Olson, 2012).
// Every step reads one array and writes another, so the order of the threads never shows.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

inline constexpr Column no_aggregate = -1;

/// A node's standing in the election of roots: out, a root, or between these its distinct priority.
using Ballot = unsigned;
inline constexpr Ballot ruled_out = 0;
inline constexpr Ballot elected = ~0U;

struct AggregateState {
  CsrView graph;
  Column* aggregates;  ///< by the number of the root

  LAFEM_HOST_DEVICE bool is_free(Index node) const {
    return aggregates[node] == no_aggregate && graph.length(node) > 0;
  }
};

struct Nominate : AggregateState {
  static constexpr const char* name = "amg_elect";
  Ballot* ballots;
  Ballot* nearby;

  /// A bijection of the numbers below 2^31.
  static LAFEM_HOST_DEVICE Ballot scramble(unsigned x) {
    constexpr unsigned mask = 0x7fffffff;
    x = (x ^ (x >> 16)) * 0x45d9f3bU & mask;
    x = (x ^ (x >> 15)) * 0x2c1b3c6dU & mask;
    return x ^ (x >> 16);
  }

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    aggregates[node] = no_aggregate;
    nearby[node] = ballots[node] =
        graph.length(node) > 0 ? scramble(static_cast<unsigned>(node)) + 1 : ruled_out;
  }
};

/// The highest ballot among a node's neighbours. Once that is a root's, or none, it stays so.
struct LookAround : AggregateState {
  static constexpr const char* name = "amg_elect";
  const Ballot* ballots;
  Ballot* nearby;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    if (nearby[node] == elected || nearby[node] == ruled_out) return;
    Ballot highest = ballots[node];
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end; ++k)
      highest = larger(highest, ballots[graph.indices[k]]);
    nearby[node] = highest;
  }
};

struct Decide : AggregateState {
  static constexpr const char* name = "amg_elect";
  Ballot* ballots;
  const Ballot* nearby;
  FirstIndex* undecided;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    const Ballot own = ballots[node];
    if (own == elected || own == ruled_out) return;
    Ballot highest = nearby[node];
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end && highest != elected; ++k)
      highest = larger(highest, nearby[graph.indices[k]]);
    if (highest == own || highest == elected) ballots[node] = highest == own ? elected : ruled_out;
    else undecided->note(node);
  }
};

struct JoinRoot : AggregateState {
  static constexpr const char* name = "amg_join";
  const Ballot* ballots;
  const Ballot* nearby;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    if (!is_free(node)) return;
    if (ballots[node] == elected) aggregates[node] = static_cast<Column>(node);
    for (Index k = graph.offsets[node];
         nearby[node] != ruled_out && aggregates[node] == no_aggregate && k < graph.offsets[node + 1]; ++k) {
      if (ballots[graph.indices[k]] == elected) aggregates[node] = graph.indices[k];
    }
  }
};

/// A node that is still free joins the aggregate that most of its neighbours are in.
struct JoinNeighbours : AggregateState {
  static constexpr const char* name = "amg_join";
  Column* joined;
  Index* is_root;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    constexpr int most_tallies = 8;
    Column best = aggregates[node];
    is_root[node] = best == node ? 1 : 0;
    Column seen[most_tallies]{};
    int votes[most_tallies]{};
    int most = 0;
    for (Index k = graph.offsets[node], end = is_free(node) ? graph.offsets[node + 1] : k; k < end; ++k) {
      const Column other = aggregates[graph.indices[k]];
      int slot = 0;
      while (slot < most_tallies && votes[slot] > 0 && seen[slot] != other) ++slot;
      if (other == no_aggregate || slot == most_tallies) continue;
      seen[slot] = other;
      if (++votes[slot] > most) best = other;
      most = larger(most, votes[slot]);
    }
    joined[node] = best;
  }
};

/// From the roots' numbers to 0, 1, ...; nodes in no aggregate get the count.
struct NumberAggregate {
  static constexpr const char* name = "amg_number";
  Column* aggregates;
  const Index* ranks;
  Index count;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    aggregates[node] =
        static_cast<Column>(aggregates[node] == no_aggregate ? count : ranks[aggregates[node]]);
  }
};

struct LookUpAggregate {
  static constexpr const char* name = "amg_number";
  Column* of_unknown;
  const Column* of_node;
  const Column* nodes;

  LAFEM_HOST_DEVICE void operator()(Index i) const { of_unknown[i] = of_node[nodes[i]]; }
};

}  // namespace lafem::detail::arch
