#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/transfer.hpp>

namespace lafem::detail {

GalerkinTransfer::GalerkinTransfer(const SplitCsr& fine, const LocalTransfer& p,
                                   const std::optional<LocalTransfer>& r, double noise,
                                   std::optional<BlockGalerkin> in_blocks)
    : noise_(noise),
      p_(p),
      r_(r ? *r : LocalTransfer{arch::transpose(p.matrix, true), p.coarse}),
      prolongation_(SplitCsr::assemble(fine.context, p.matrix, {fine.rows}, p.coarse), true),
      own_restriction_(
          SplitCsr::of(arch::submatrix(r_.matrix, {0, r_.coarse.ranges.own()}, {0, fine.own.rows})), true),
      in_blocks_(std::move(in_blocks)) {
  if (!fine.halo) return;
  coarse_halo_ = std::make_shared<Halo>(fine.context, r_.coarse);
  auto [rows, numbering] = fetch_rows(*fine.halo, p.matrix, p.coarse);
  ghosts_p_ = {std::move(rows), std::move(numbering)};
}

std::shared_ptr<const Operator> GalerkinTransfer::restriction(Precision precision) {
  if (!coarse_halo_) return own_restriction_.in(precision);
  const CsrStorage& r = r_.matrix;
  const CsrStorage ghost_rows =
      arch::submatrix(r, {r_.coarse.ranges.own(), coarse_halo_->ghost_count()}, {0, r.columns});
  return with_ghost_rows(coarse_halo_, own_restriction_.in(precision),
                         ghost_rows.in_format(vectors_in(precision, wide_format(r.format))));
}

SplitCsr GalerkinTransfer::coarse_matrix(const SurveyedMatrix& fine) {
  const SplitCsr& a = fine.matrix.split();
  const CsrStorage& r = r_.matrix;
  const CsrStorage coarse =
      in_blocks_ ? (*in_blocks_)(r, a.own, p_.matrix) : own_product_(r, a.own, p_.matrix);
  with_type(WideTypes{}, coarse.format, [&]<class W>(W) {
    for_each(r.context, r.rows,
             arch::DropNullRow<W>{coarse.view(), r.view(), static_cast<const W*>(fine.inverse_diagonal.data),
                                  noise_});
  });
  return SplitCsr::assemble(
      a.context, coarse, r_.coarse, p_.coarse,
      ghosts_p_ ? entries_of(ghost_product_(r, a.ghost, ghosts_p_->matrix), r_.coarse, ghosts_p_->coarse)
                : GlobalEntries{});
}

LocalTransfer as_prolongation(const SplitCsr& p) { return {p.extended(), p.columns()}; }

/// Its transpose is sent to the owners of the fine rows.
LocalTransfer as_restriction(const SplitCsr& r) {
  if (!r.halo) return {r.own, {r.rows}};
  const SplitCsr turned = transpose(r, false);
  return {arch::transpose(turned.extended(), false), turned.columns()};
}

}  // namespace lafem::detail
