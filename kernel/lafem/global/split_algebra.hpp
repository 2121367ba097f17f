// Distributed matrices from distributed matrices. The operands have one Context and format, and partitions
// that fit. A rank's own block stays on the device, and only the border's entries pass through the host. All
// is collective, and waits.
#pragma once

#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

SplitCsr transpose(const SplitCsr& a, bool conjugated);

/// factor A, with values of its own.
SplitCsr scaled_copy(const SplitCsr& a, Cell factor);

/// A + B
SplitCsr matrix_sum(const SplitCsr& a, const SplitCsr& b);

/// A B
SplitCsr matrix_product(const SplitCsr& a, const SplitCsr& b);

/// Gives C the values of A, and zeros elsewhere. Returns the first global row of A that has an entry outside
/// C's pattern, and then leaves C as it was; or -1.
Index assign_values(const SplitCsr& c, const SplitCsr& a);

/// Whether this rank's parts have the same pattern. It does not communicate.
bool have_one_pattern(const SplitBlocks& a, const SplitBlocks& b);

/// An operator that is made of others, and whose entries follow from theirs.
class DerivedOperator : public UnfusedOperator {
 public:
  using UnfusedOperator::UnfusedOperator;

  /// Nothing if a part is matrix-free.
  virtual std::optional<SplitCsr> derive_entries() const = 0;

  std::optional<CsrStorage> entries() const final;
  bool take_diagonal(const VectorView& diagonal) const override;
};

/// The entries of any operator, distributed or not; nothing if it is matrix-free.
std::optional<SplitCsr> split_entries(const Operator& a);

/// The same, where a BCSR matrix keeps its blocks.
std::optional<SplitBlocks> block_entries(const Operator& a);

}  // namespace lafem::detail
