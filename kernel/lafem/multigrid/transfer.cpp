#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/transfer.hpp>

namespace lafem::detail {

namespace {

/// The rows of a restriction that the rank owns. They come first, and so they share its arrays.
SplitBlocks own_rows(const LocalTransfer& r) {
  CsrStorage blocks = r.matrix.blocks;
  if (!r.coarse.ghosts.empty()) {
    blocks.rows = r.coarse.ranges.own() / r.matrix.height;
    blocks.nonzeros = blocks.offset(blocks.rows);
  }
  return SplitBlocks::of({blocks, r.matrix.height, r.matrix.width});
}

}  // namespace

GalerkinTransfer::GalerkinTransfer(const RankRows& fine, const LocalTransfer& p,
                                   const std::optional<LocalTransfer>& r, double noise,
                                   std::optional<BlockGalerkin> in_blocks)
    : noise_(noise),
      p_(p),
      r_(r ? *r : LocalTransfer{p.matrix.adjoint(), p.coarse}),
      local_prolongation_(SplitBlocks::of(p.matrix), true),
      own_restriction_(own_rows(r_), true),
      in_blocks_(std::move(in_blocks)) {
  if (!fine.halo) return;
  p_halo_ = std::make_shared<Halo>(fine.context, p_.coarse);
  r_halo_ = std::make_shared<Halo>(fine.context, r_.coarse);
  const auto [rows, numbering] = fetch_rows(*fine.halo, p.matrix.expanded(), p.coarse);
  ghosts_p_ = {rows, numbering};
}

std::unique_ptr<Transfer> GalerkinTransfer::of_nodes(const RankRows& fine, const LocalTransfer& p,
                                                     const NodeMembers& nodes, double noise) {
  const LocalTransfer by_unknown{nodes.rows_by_unknown(p.matrix), p.coarse};
  if (!BlockGalerkin::suits(p.matrix))
    return std::make_unique<GalerkinTransfer>(fine, LocalTransfer{by_unknown.matrix.expanded(), p.coarse},
                                              std::nullopt, noise);
  BlockGalerkin in_blocks(nodes, p.matrix);
  const auto r =
      nodes.are_adjacent ? std::optional(LocalTransfer{in_blocks.restriction(), p.coarse}) : std::nullopt;
  return std::make_unique<GalerkinTransfer>(fine, by_unknown, r, noise, std::move(in_blocks));
}

std::shared_ptr<const Operator> GalerkinTransfer::prolongation(Precision precision) {
  const auto local = local_prolongation_.in(precision);
  return p_halo_ ? on_extended_vectors(p_halo_, local, vectors_in(precision, wide_format(p_.matrix.format)))
                 : local;
}

std::shared_ptr<const Operator> GalerkinTransfer::restriction(Precision precision) {
  if (!r_halo_) return own_restriction_.in(precision);
  const CsrStorage r = r_.matrix.expanded();
  const CsrStorage ghost_rows =
      arch::submatrix(r, {r_.coarse.ranges.own(), r_halo_->ghost_count()}, {0, r.columns});
  return with_ghost_rows(r_halo_, own_restriction_.in(precision),
                         ghost_rows.in_format(vectors_in(precision, wide_format(r.format))));
}

SplitBlocks GalerkinTransfer::coarse_matrix(SurveyedMatrix& fine) {
  const RankRows& a = fine.matrix.stored();
  const BlockMatrix& r = r_.matrix;
  BlockMatrix coarse =
      in_blocks_ ? (*in_blocks_)(fine.matrix) : own_product_(r.blocks, fine.matrix.csr(), p_.matrix.blocks);
  with_type(WideTypes{}, coarse.format, [&]<class W>(W) {
    for_each(r.context, r.rows,
             arch::DropNullRow<W>{coarse.view(), r.view(), static_cast<const W*>(fine.inverse_diagonal.data),
                                  noise_});
  });
  // Across ranks the coarse matrix gets a pattern of its own, and a CPU finds the local one again at little
  // cost.
  if (a.halo && a.context.backend() == Backend::generic) own_product_ = {};
  return SplitBlocks::assemble(
      a.context, std::move(coarse), r_.coarse, p_.coarse,
      ghosts_p_ ? entries_of(ghost_product_(r.expanded(), a.ghost, ghosts_p_->matrix.blocks), r_.coarse,
                             ghosts_p_->coarse)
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
