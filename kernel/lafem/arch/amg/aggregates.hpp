// Aggregates around roots that lie at least three strong couplings apart (Bell, Dalton and Olson, 2012).
// No step reads what another thread writes in it, so the order of the threads never shows.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

inline constexpr Column no_aggregate = -1;

/// A node's distinct priority, for as long as it may become a root.
using Ballot = int;
inline constexpr Ballot ruled_out = -1;
inline constexpr Ballot beside_new_root = -2;  ///< in place of the highest ballot nearby

enum class Standing : unsigned char { no_root, new_root, root };

struct AggregateState {
  CsrView graph;
  Column* aggregates;  ///< by the number of the root

  LAFEM_HOST_DEVICE bool is_free(Index node) const {
    return aggregates[node] == no_aggregate && graph.length(node) > 0;
  }
};

/// In each round, the nodes whose ballots are the highest within two couplings become roots.
struct Election {
  static constexpr const char* name = "amg_elect";
  CsrView graph;
  Ballot* ballots;
  Ballot* nearby;  ///< the highest ballot among a node's neighbours
  Standing* standings;
};

struct Nominate : Election {
  /// A bijection of the numbers below 2^31.
  static LAFEM_HOST_DEVICE Ballot scramble(unsigned x) {
    constexpr unsigned mask = 0x7fffffff;
    x = (x ^ (x >> 16)) * 0x45d9f3bU & mask;
    x = (x ^ (x >> 15)) * 0x2c1b3c6dU & mask;
    return static_cast<Ballot>(x ^ (x >> 16));
  }

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    standings[node] = Standing::no_root;
    nearby[node] = ballots[node] = graph.length(node) > 0 ? scramble(static_cast<unsigned>(node)) : ruled_out;
  }
};

struct LookAround : Election {
  LAFEM_HOST_DEVICE void operator()(Index node) const {
    if (nearby[node] == ruled_out) return;
    Ballot highest = ballots[node];
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end; ++k)
      highest = larger(highest, ballots[graph.indices[k]]);
    nearby[node] = highest;
  }
};

struct Decide : Election {
  FirstIndex* undecided;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    const Ballot own = ballots[node];
    if (own == ruled_out) return;
    Ballot highest = nearby[node];
    for (Index k = graph.offsets[node], end = highest == own ? graph.offsets[node + 1] : k; k < end; ++k)
      highest = larger(highest, nearby[graph.indices[k]]);
    if (highest == own) standings[node] = Standing::new_root;
    else undecided->note(node);
  }
};

/// A new root takes all nodes within two couplings out of the election: it marks its neighbours, and they
/// rule out theirs.
struct MarkNeighbours : Election {
  LAFEM_HOST_DEVICE void operator()(Index node) const {
    if (standings[node] != Standing::new_root) return;
    standings[node] = Standing::root;
    atomic_write(nearby[node], beside_new_root);
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end; ++k)
      atomic_write(nearby[graph.indices[k]], beside_new_root);
  }
};

struct RuleOut : Election {
  LAFEM_HOST_DEVICE void operator()(Index node) const {
    if (nearby[node] != beside_new_root) return;
    nearby[node] = ruled_out;
    atomic_write(ballots[node], ruled_out);
    const Column* const last = graph.indices + graph.offsets[node + 1];
    for (const Column* other = graph.indices + graph.offsets[node]; other < last; ++other)
      atomic_write(ballots[*other], ruled_out);
  }
};

/// Roots and their neighbours make the first aggregates.
struct JoinRoot : AggregateState {
  static constexpr const char* name = "amg_join";
  const Standing* standings;

  LAFEM_HOST_DEVICE void operator()(Index node) const {
    Column root = no_aggregate;
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end; ++k)
      root = larger(root, standings[graph.indices[k]] == Standing::root ? graph.indices[k] : no_aggregate);
    aggregates[node] = standings[node] == Standing::root ? static_cast<Column>(node) : root;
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
    joined[node] = best;
    if (!is_free(node)) return;
    Column seen[most_tallies]{};
    int votes[most_tallies]{};
    int most = 0;
    for (Index k = graph.offsets[node], end = graph.offsets[node + 1]; k < end; ++k) {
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
