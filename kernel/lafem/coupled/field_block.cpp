#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/coupled/field_block.hpp>
#include <lafem/solver/measure.hpp>

#include <fmt/core.h>

namespace lafem::detail {

FieldBlock::FieldBlock(InnerParts& parts, const std::string& name, const SplitCsr& block)
    : matrix(block), inverse_diagonal(block.context, block.own.rows, block.own.format) {
  const arch::RowSurvey survey = arch::survey_rows(block.own, inverse_diagonal, block.ghost.view());
  if (!on_all(block.context, !survey.zero_diagonal.found()))
    throw Unusable{SolveStatus::zero_diagonal, -1, fmt::format("{} has a zero on its diagonal", name)};
  sign = sum_of(block.context, inverse_diagonal).re < 0 ? -1 : 1;
  is_mass_like = is_near_its_diagonal(*product_with(block), inverse_diagonal);
  inverse = is_mass_like ? parts.polynomial(name, block) : parts.multigrid(name, block);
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
