#include <lafem/arch/copy.hpp>
#include <lafem/arch/krylov/minres.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {
namespace {

using arch::MinresAdvance;

class Minres final : public Krylov {
 public:
  using Krylov::Krylov;

 private:
  void start(bool /*resume*/) override {
    reset(scalars_);
    clear({last_t_, w_, last_w_});
    arch::copy(queue(), t_, r);
    m->apply(queue(), y_, t_, &s_->beta_squared);
    advance(MinresAdvance::start);
    arch::scale(queue(), v_, y_, factor_in(s_->inverse_beta));
  }

  void iterate() override {
    a->multiply(queue(), Product{y_, v_}.with_dot(&s_->alpha, v_));
    detail::run<arch::LanczosStep>(queue(), Factor::quotient(&s_->alpha, &s_->beta),
                                   factor_in(s_->beta_ratio), y_, t_, last_t_);
    m->apply(queue(), y_, t_, &s_->beta_squared);
    advance(MinresAdvance::rotate);
    detail::run<arch::MinresUpdate>(queue(), factor_in(s_->inverse_gamma), factor_in(s_->epsilon),
                                    factor_in(s_->delta), factor_in(s_->phi), factor_in(s_->sine_squared),
                                    factor_in(s_->inverse_beta), t_, y_, v_, w_, last_w_, x, r, &s_->squares);
    advance(MinresAdvance::close);
  }

  void advance(MinresAdvance::Phase phase) const {
    for_each(queue(), 1, MinresAdvance{progress(), s_, phase});
  }

  WorkVector t_ = new_vector(), last_t_ = new_vector(), v_ = new_vector(), w_ = new_vector(),
             last_w_ = new_vector();
  WorkVector y_ = new_vector();  // A v, and then M t
  Array<arch::MinresScalars> scalars_{context, 1};
  arch::MinresScalars* s_ = scalars_;
};

}  // namespace

std::unique_ptr<Krylov> make_minres(std::shared_ptr<const Operator> a, Inverse m) {
  return std::make_unique<Minres>(std::move(a), std::move(m));
}

}  // namespace lafem::detail
