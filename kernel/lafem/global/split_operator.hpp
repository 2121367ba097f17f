// Products whose interior part runs while the halo travels.
#pragma once

#include <lafem/container/sparse/operator.hpp>
#include <lafem/global/split_blocks.hpp>

namespace lafem::detail {

/// The names that users gave a rank's rows; null if those are the global indices.
using RowIds = std::shared_ptr<const std::vector<Index>>;

class SplitOperator final : public Operator {
 public:
  /// `own` multiplies by the matrix's own block, in any storage, for vectors of this format.
  SplitOperator(const SplitCsr& a, std::shared_ptr<const Operator> own, Format vectors);
  explicit SplitOperator(const SplitCsr& a);

  void multiply(const Queue& queue, const Product& product) const override;
  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override;
  bool take_diagonal(const VectorView& diagonal) const override;
  std::optional<CsrStorage> entries() const override {
    return matrix.halo ? std::nullopt : std::optional(matrix.own);
  }
  bool can_record() const override { return !matrix.halo; }
  bool reads(const VectorView& memory) const override { return own_->reads(memory) || ghost_->reads(memory); }

  const SplitCsr matrix;
  RowIds row_ids;
  int block_size = 1;

 private:
  std::shared_ptr<const Operator> own_;
  std::shared_ptr<const Operator> ghost_;
  Array<Column> border_;  // the rows that have an entry in the ghosts' columns
};

/// Returns the operator that multiplies by A. The matrix must be CSR, or have blocks of a size that has a
/// product.
std::shared_ptr<const Operator> product_with(const SplitBlocks& a);
std::shared_ptr<const Operator> product_with(const BlockMatrix& a);

/// In one process, `own` itself. Else it has the products of the whole matrix, but keeps no entry of `own`.
std::shared_ptr<const Operator> with_ghost_columns(const RankRows& a, std::shared_ptr<const Operator> own,
                                                   Format vectors);

/// For a matrix whose local rows have a column for each of the halo's own indices and ghosts. It needs no
/// second copy that is split at the border, but its product waits for the ghosts, and copies x.
std::shared_ptr<const Operator> on_extended_vectors(std::shared_ptr<const Halo> halo,
                                                    std::shared_ptr<const Operator> local, Format vectors);

/// For a matrix of which each rank has its own columns: some rows are its own, and the others its ghosts'.
std::shared_ptr<const Operator> with_ghost_rows(std::shared_ptr<const Halo> halo,
                                                std::shared_ptr<const Operator> own,
                                                const CsrStorage& ghost_rows);

}  // namespace lafem::detail
