#include <lafem/arch/axpby.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/krylov/cg.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {
namespace {

/// An iteration starts with the preconditioner, so the last spares it.
class Cg final : public Krylov {
 public:
  using Krylov::Krylov;
  bool can_resume() const override { return true; }

 private:
  void start(bool resume) override {
    if (resume) {  // a step along the last direction makes the new residual orthogonal to it
      arch::dot(queue(), &s_->slope, p_, r);
      step(Factor::quotient(&s_->slope, &s_->pq), &s_->rho);
      for_each(queue(), 1, arch::CgResume{s_});
      return;
    }
    reset(scalars_);
    clear({p_, q_});
    if (fuses_) step(Factor::of(0), &s_->rho);
  }

  void iterate() override {
    const Factor beta = Factor::quotient(&s_->rho, &s_->last_rho);
    if (!fuses_) m->apply(queue(), q_, r, &s_->rho);
    if (!fuses_ && r.format != wide_format(r.format)) for_each(queue(), 1, arch::CgGuardDirection{s_});
    if (m->diagonal() != nullptr) detail::run<arch::JacobiDirection>(queue(), beta, *m->diagonal(), r, p_);
    else arch::axpby(queue(), p_, fuses_ ? r : q_, Factor::of(1), beta);

    a->multiply(queue(), Product{q_, p_}.with_dot(&s_->pq, p_));
    step(Factor::quotient(&s_->rho, &s_->pq), m->is_identity() ? &s_->squares : &s_->next_rho);
    for_each(queue(), 1,
             arch::CgAdvance{progress(), s_,
                             !fuses_ ? nullptr : (m->is_identity() ? &s_->squares : &s_->next_rho)});
  }

  /// x += alpha p; r -= alpha q; and the next rho, if the preconditioner is fused.
  void step(const Factor& alpha, Cell* rho) const {
    if (m->diagonal() != nullptr)
      detail::run<arch::TakeJacobiStep>(queue(), alpha, p_, q_, *m->diagonal(), x, r, rho, &s_->squares);
    else detail::run<arch::TakeStep>(queue(), alpha, p_, q_, x, r, fuses_ ? rho : &s_->squares);
  }

  bool fuses_ = m->is_identity() || m->diagonal() != nullptr;
  WorkVector p_ = new_vector();
  WorkVector q_ = new_vector();  // M r, and then A p
  Array<arch::CgScalars> scalars_{context, 1};
  arch::CgScalars* s_ = scalars_;
};

/// The sums of one iteration are not needed until its preconditioner and product are done.
class PipelinedCg final : public Krylov {
 public:
  using Krylov::Krylov;

 private:
  void start(bool /*resume*/) override {
    clear({z_, q_, s_, p_});
    m->apply(queue(), u_, r, &c_->gamma);
    a->multiply(queue(), Product{w_, u_}.with_dot(&c_->delta, u_));
    for_each(queue(), 1, arch::PipelinedAdvance{progress(), c_, true});
    precondition_and_multiply();
  }

  void iterate() override {
    detail::run<arch::PipelinedUpdate>(queue().local(), factor_in(c_->alpha), factor_in(c_->beta), mw_, amw_,
                                       z_, q_, s_, p_, x, r, u_, w_, &c_->gamma, &c_->delta, &c_->squares);
    const Pending finish_sums = start_sums_across(queue(), &c_->gamma, arch::PipelinedScalars::summed_words);
    precondition_and_multiply();
    finish_sums();
    for_each(queue(), 1, arch::PipelinedAdvance{progress(), c_, false});
  }

  void precondition_and_multiply() const {
    m->apply(queue(), mw_, w_);
    a->multiply(queue(), {amw_, mw_});
  }

  WorkVector u_ = new_vector(), w_ = new_vector(), mw_ = new_vector(), amw_ = new_vector();
  // p, A p, M A p and A M A p
  WorkVector p_ = new_vector(), s_ = new_vector(), q_ = new_vector(), z_ = new_vector();
  Array<arch::PipelinedScalars> scalars_{context, 1};
  arch::PipelinedScalars* c_ = scalars_;
};

}  // namespace

std::unique_ptr<Krylov> make_cg(std::shared_ptr<const Operator> a, Inverse m) {
  return std::make_unique<Cg>(std::move(a), std::move(m));
}

std::unique_ptr<Krylov> make_pipelined_cg(std::shared_ptr<const Operator> a, Inverse m) {
  return std::make_unique<PipelinedCg>(std::move(a), std::move(m));
}

}  // namespace lafem::detail
