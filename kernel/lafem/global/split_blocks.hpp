#pragma once

#include <lafem/arch/sparse/block_matrix.hpp>
#include <lafem/global/split_csr.hpp>

namespace lafem::detail {

/// A rank's rows like a SplitCsr's, where the own part may consist of dense blocks.
struct SplitBlocks : RankRows {
  SplitBlocks(const SplitCsr& a) : RankRows(a), own(a.own) {}
  SplitBlocks(RankRows others, BlockMatrix own_part)
      : RankRows(std::move(others)), own(std::move(own_part)) {}

  /// These do what SplitCsr's functions of the same names do, and keep the blocks. Collective.
  static SplitBlocks of(const BlockMatrix& own);
  static SplitBlocks assemble(const Context& context, BlockMatrix local, const Numbering& rows,
                              const Numbering& columns, GlobalEntries further = {});

  SplitCsr expanded() const { return {context, rows, own.expanded(), ghost, halo}; }
  SplitBlocks in_format(Format format) const;

  /// factor A, with values of its own.
  SplitBlocks scaled_copy(Cell factor) const;

  SplitView view() const { return {own.view(), ghost.view()}; }

  /// Counts the entries of all ranks. Collective.
  Index nonzeros() const { return total(context, own.nonzeros + ghost.nonzeros); }

  BlockMatrix own;
};

}  // namespace lafem::detail
