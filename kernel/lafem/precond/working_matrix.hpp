#pragma once

#include <lafem/arch/sparse/sell.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/global/split_blocks.hpp>
#include <lafem/solver/options.hpp>

#include <map>

namespace lafem::detail {

/// The format of a matrix's values in this precision, which is not `mixed`. Complex values have no 16-bit
/// one.
Format values_in(Precision precision, Format wide);

/// The format of the vectors that such a matrix multiplies.
inline Format vectors_in(Precision precision, Format wide) {
  return compute_format(values_in(precision, wide));
}

/// A matrix and its copies for fast products, each made when it is first wanted. It is in double precision,
/// unless it stays CSR. A matrix-free operator can stand in its place, and then serves for every precision.
class WorkingMatrix {
 public:
  /// With `may_stay_csr`, one for which sliced ELL would not pay is multiplied as CSR, in no less than
  /// float.
  WorkingMatrix(SplitBlocks a, bool may_stay_csr);
  explicit WorkingMatrix(const std::shared_ptr<const Operator>& matrix_free);

  /// factor A, for any operator of the user's; `wide` is the format of the matrix that it is used with.
  /// Collective.
  static WorkingMatrix of(const std::shared_ptr<const Operator>& a, Format wide, double factor = 1);

  bool has_entries() const { return !matrix_free_; }

  /// The entries as they were given. Of a matrix-free operator they have its shape, and no arrays.
  const SplitBlocks& stored() const { return matrix_; }

  /// The same as CSR, and the rank's own part of that. Blocks are expanded by the first call.
  const SplitCsr& split() const;
  const CsrStorage& csr() const { return split().own; }

  /// Says that the rank's unknowns come in nodes of this size. Products then take whole blocks, if those are
  /// nearly full.
  void set_block_size(int size);

  /// The own part in those blocks.
  BlockMatrix blocks();

  /// It takes vectors_in(precision).
  std::shared_ptr<const Operator> in(Precision precision);

  /// Frees the copies, for new values on the same pattern or another precision.
  void forget_copies();
  void set_values(SplitBlocks a);
  void set_values(const WorkingMatrix& a);

  /// Frees the doubles of one that stays CSR.
  void round_to_single();

 private:
  std::shared_ptr<const Operator> own_product(Format values);

  SplitBlocks matrix_;
  mutable std::optional<SplitCsr> expanded_;
  int block_size_ = 0;
  bool blocks_may_pay_ = true;
  std::optional<BlockMatrix> blocks_;  // if they serve for products
  std::shared_ptr<const Operator> matrix_free_;
  bool stays_csr_ = false;
  std::shared_ptr<const SellPattern> pattern_;
  std::map<Format, std::shared_ptr<const Operator>> copies_;
};

}  // namespace lafem::detail
