#pragma once

#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/multigrid/block_galerkin.hpp>
#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {

/// A rank's fine rows of a prolongation, or its fine columns of a restriction, with the numbers of the coarse
/// side.
struct LocalTransfer {
  BlockMatrix matrix;
  Numbering coarse;
};

/// The way from one level to the next coarser, and back. All is collective.
class Transfer {
 public:
  Transfer() = default;
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  virtual ~Transfer() = default;

  virtual std::shared_ptr<const Operator> prolongation(Precision precision) = 0;
  virtual std::shared_ptr<const Operator> restriction(Precision precision) = 0;

  /// The coarser level; and its values again, when the finer has new ones on the same pattern.
  virtual std::shared_ptr<SurveyedMatrix> coarse_level(SurveyedMatrix& fine) = 0;
  virtual void refresh(SurveyedMatrix& coarse, SurveyedMatrix& fine) = 0;

  /// Whether it has kept its entries in single precision alone.
  virtual bool is_narrow() const { return false; }
};

/// The coarse matrix is R A P.
class GalerkinTransfer : public Transfer {
 public:
  /// With no restriction, the conjugate transpose serves. A coarse row that is no more than the relative
  /// error `noise` of its terms becomes zero.
  GalerkinTransfer(const RankRows& fine, const LocalTransfer& p, const std::optional<LocalTransfer>& r,
                   double noise)
      : GalerkinTransfer(fine, p, r, noise, std::nullopt) {}

  /// For a prolongation in blocks, which has a row for each slot of these nodes.
  static std::unique_ptr<Transfer> of_nodes(const RankRows& fine, const LocalTransfer& p,
                                            const NodeMembers& nodes, double noise);

  GalerkinTransfer(const RankRows& fine, const LocalTransfer& p, const std::optional<LocalTransfer>& r,
                   double noise, std::optional<BlockGalerkin> in_blocks);

  std::shared_ptr<const Operator> prolongation(Precision precision) override;
  std::shared_ptr<const Operator> restriction(Precision precision) override;

  std::shared_ptr<SurveyedMatrix> coarse_level(SurveyedMatrix& fine) override {
    return std::make_shared<SurveyedMatrix>(WorkingMatrix(coarse_matrix(fine), true));
  }
  void refresh(SurveyedMatrix& coarse, SurveyedMatrix& fine) override {
    coarse.set_values(coarse_matrix(fine));
  }

  bool is_narrow() const override { return p_.matrix.format != wide_format(p_.matrix.format); }

 protected:
  virtual SplitBlocks coarse_matrix(SurveyedMatrix& fine);

 private:
  double noise_;
  LocalTransfer p_;
  LocalTransfer r_;
  WorkingMatrix local_prolongation_;
  WorkingMatrix own_restriction_;
  std::shared_ptr<const Halo> p_halo_;  // for the coarse side of each; null in one process
  std::shared_ptr<const Halo> r_halo_;
  std::optional<LocalTransfer> ghosts_p_;   // its rows for A's ghosts
  std::optional<BlockGalerkin> in_blocks_;  // in place of the next
  arch::Galerkin own_product_;
  arch::Galerkin ghost_product_;
};

/// For matrices that are distributed by their rows.
LocalTransfer as_prolongation(const SplitCsr& p);
LocalTransfer as_restriction(const SplitCsr& r);

}  // namespace lafem::detail
