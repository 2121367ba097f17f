#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/coupled/field_block.hpp>
#include <lafem/solver/measure.hpp>

#include <fmt/format.h>

namespace lafem::detail {

namespace {

/// A skew part below this share of the matrix is not worth its products.
constexpr double least_convection = 1e-6;

}  // namespace

FieldBlock::FieldBlock(InnerParts& parts, const std::string& name, const SplitCsr& block)
    : matrix(block), inverse_diagonal(block.context, block.own.rows, block.own.format) {
  const arch::RowSurvey survey = arch::survey_rows(block.own, inverse_diagonal, block.ghost.view());
  if (!on_all(block.context, !survey.zero_diagonal.found()))
    throw Unusable{SolveStatus::zero_diagonal, -1, fmt::format("{} has a zero on its diagonal", name)};
  sign = sum_of(block.context, inverse_diagonal).re < 0 ? -1 : 1;
  is_mass_like = is_near_its_diagonal(*product_with(block), inverse_diagonal);
  if (is_mass_like) {
    inverse = parts.polynomial(name, block);
    return;
  }
  is_symmetric = symmetry_of(*product_with(block),
                             arch::unit_diagonal_scales(block.context, inverse_diagonal), least_convection)
                     .any();
  // With a V-cycle on a solid, Biot's iterations grow by half from 2e4 to 5e5 unknowns; with a W-cycle by a
  // quarter, in the same time.
  const bool is_solid = is_symmetric && find_even_nodes(block, false).size > 1;
  inverse = parts.multigrid(name, block, {.w_cycle = is_solid});
}

WorkVector diagonal_of(const SplitCsr& a) {
  WorkVector diagonal(a.context, a.own.rows, a.own.format);
  arch::diagonal(a.own.context, diagonal, a.own.view());
  return diagonal;
}

SplitCsr diagonal_matrix_of(const Context& context, const VectorView& diagonal) {
  return SplitCsr::of(arch::diagonal_matrix(context, diagonal));
}

SplitCsr with_whole_diagonal(const SplitCsr& a) {
  const CsrStorage identity = arch::identity_matrix(a.context, a.own.format, a.own.rows);
  return matrix_sum(a, SplitCsr::of(arch::zeros_like(identity, identity.format)));
}

}  // namespace lafem::detail
