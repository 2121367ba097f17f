#include <lafem/arch/dot.hpp>
#include <lafem/arch/dot_variants.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/krylov/bicgstab.hpp>
#include <lafem/arch/three_term.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {
namespace {

/// Preconditioned from the right, so that its residual is the system's. The shadow residual is random: the
/// usual choice, the first residual, breaks down on skew matrices and on loads that sit in Dirichlet rows.
class Bicgstab final : public Krylov {
 public:
  Bicgstab(std::shared_ptr<const Operator> matrix, Inverse preconditioner)
      : Krylov(std::move(matrix), std::move(preconditioner)) {
    arch::fill_random(context, shadow_, 11);
  }

 private:
  void start(bool /*resume*/) override {
    reset(scalars_);
    clear({p_, v_});
    arch::dot(queue(), &s_->rho, shadow_, r);
  }

  void iterate() override {
    detail::run<arch::Axpbypcz>(queue(), Factor::of(1), r, -factor_in(s_->beta_omega), v_,
                                factor_in(s_->beta), p_);
    m->apply(queue(), y_, p_);
    a->multiply(queue(), Product{v_, y_}.with_dot(&s_->shadow_v, shadow_));
    detail::run<arch::TakeStep>(queue(), Factor::quotient(&s_->rho, &s_->shadow_v), y_, v_, x, r,
                                &s_->squares);
    for_each(queue(), 1, arch::BicgstabAdvance{progress(), s_, true});

    m->apply(queue(), y_, r);
    a->multiply(queue(), {t_, y_});
    detail::run<arch::DotNorm2Sqr<true>>(queue(), t_, r, &s_->ts, &s_->tt);
    detail::run<arch::TakeStep>(queue(), Factor::quotient(&s_->ts, &s_->tt), y_, t_, x, r, &s_->squares);
    arch::dot(queue(), &s_->next_rho, shadow_, r);
    for_each(queue(), 1, arch::BicgstabAdvance{progress(), s_, false});
  }

  WorkVector shadow_ = new_vector(), p_ = new_vector(), v_ = new_vector(), t_ = new_vector(),
             y_ = new_vector();
  Array<arch::BicgstabScalars> scalars_{context, 1};
  arch::BicgstabScalars* s_ = scalars_;
};

}  // namespace

std::unique_ptr<Krylov> make_bicgstab(std::shared_ptr<const Operator> a, Inverse m) {
  return std::make_unique<Bicgstab>(std::move(a), std::move(m));
}

}  // namespace lafem::detail
