// Which ranks own the aggregates, and the numbers that a rank gives those of its unknowns and its ghosts.
#pragma once

#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/global/split_csr.hpp>

namespace lafem::detail {

/// The same consecutive aggregates on fewer ranks, once they are too few to be worth a message each.
Ranges gathered(const Context& context, const Ranges& aggregates, int unknowns_each);

struct CoarseUnknowns {
  /// Collective. `made` are the ranges of the aggregates by the ranks that made them, and `owned` by their
  /// owners.
  CoarseUnknowns(const RankRows& a, const Array<Column>& of_node, int side, int modes, const Ranges& made,
                 const Ranges& owned);

  Array<Column> aggregates;  ///< of each unknown, and then of each ghost; `count` stands for none
  Index count;
  Index first_made = 0;  ///< the number of the first that this rank has made
  Numbering numbering;   ///< of the coarse unknowns, `modes` for each aggregate
};

/// Moves a vector with `width` entries for each aggregate to the owners. Collective.
WorkVector moved(const Context& context, const WorkVector& x, int width, const Ranges& made,
                 const Ranges& owned);

}  // namespace lafem::detail
