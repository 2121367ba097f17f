#include <lafem/arch/axpy_norm.hpp>
#include <lafem/arch/cg_update.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/solver/cg.hpp>

namespace lafem::detail {
namespace {

WorkVector vector_for(const CsrStorage& matrix) {
  return {matrix.context, matrix.rows, wide_format(matrix.format)};
}

}  // namespace

Cg::Cg(CsrStorage matrix, std::optional<WorkVector> inverse_diagonal)
    : matrix_(std::move(matrix)),
      sell_(std::make_shared<SellPattern>(matrix_), matrix_, matrix_.format),
      inverse_diagonal_(std::move(inverse_diagonal)),
      x_(vector_for(matrix_)),
      r_(vector_for(matrix_)),
      p_(vector_for(matrix_)),
      q_(vector_for(matrix_)),
      iteration_(matrix_.context),
      state_(iteration_.state()),
      next_rho_(inverse_diagonal_ ? &state_->next_rho : &state_->squares),
      graph_(iteration_.record([this] { iterate(); })) {}

void Cg::iterate() const {
  sell_.multiply(queue(), Product{q_, p_}.with_dot(&state_->pq, p_));
  update(Factor::quotient(&state_->rho, &state_->pq), Factor::quotient(next_rho_, &state_->rho));
}

/// r -= alpha q; next_rho = <r, z>; x += alpha p; p = z + beta p. x is updated beside p, to read p once.
void Cg::update(const Factor& alpha, const Factor& beta) const {
  if (inverse_diagonal_) {
    run<arch::JacobiResidual>(queue(), -alpha, q_, *inverse_diagonal_, r_, next_rho_, &state_->squares);
    run<arch::JacobiDirection>(queue(), alpha, beta, *inverse_diagonal_, r_, p_, x_);
  } else {
    arch::axpy_norm2sqr(queue(), next_rho_, r_, q_, -alpha);
    run<arch::NextDirection>(queue(), alpha, beta, r_, p_, x_);
  }
  for_each(queue(), 1, arch::CgAdvance{state_, next_rho_});
}

arch::CgState Cg::solve(const arch::CgState& goal, const std::function<void(const arch::CgState&)>& watch) {
  const Factor zero = Factor::of(0);
  iteration_.reset(goal);
  for (const WorkVector* vector : {&x_, &p_, &q_}) arch::fill(queue(), *vector, zero);
  update(zero, zero);  // leaves p = z and rho = <r, z>
  return iteration_.run(graph_, watch);
}

}  // namespace lafem::detail
