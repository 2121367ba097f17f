#pragma once

#include <lafem/global/partition.hpp>

namespace lafem::detail {

/// A Partition with compact parts for a square matrix whose rows lie on the ranks in slabs, of which
/// `offsets` and `columns` are this rank's. No rank needs the whole pattern: regions grow from random seeds,
/// and the first rank partitions the small graph of those. The ids are the rows' numbers. The slabs
/// themselves are returned if few entries couple them. Collective.
Partition partition_slabs(const Partition& slabs, const std::vector<Index>& offsets,
                          const std::vector<Index>& columns, int block_size);

}  // namespace lafem::detail
