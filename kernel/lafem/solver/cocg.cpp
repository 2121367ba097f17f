#include <lafem/arch/axpby.hpp>
#include <lafem/arch/krylov/cocg.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {
namespace {

/// CG with x^T y in place of the inner product, for A = A^T and M = M^T. It keeps CG's one product and four
/// vectors, but minimises nothing.
class Cocg final : public Krylov {
 public:
  using Krylov::Krylov;

 private:
  void start(bool /*resume*/) override {
    reset(scalars_);
    clear({p_});
  }

  void iterate() override {
    m->apply(queue(), q_, r);
    detail::run<arch::BilinearDot>(queue(), r, q_, &s_->rho);
    arch::axpby(queue(), p_, q_, Factor::of(1), Factor::quotient(&s_->rho, &s_->last_rho));
    a->multiply(queue(), {q_, p_});
    detail::run<arch::BilinearDot>(queue(), p_, q_, &s_->pq);
    detail::run<arch::TakeStep>(queue(), Factor::quotient(&s_->rho, &s_->pq), p_, q_, x, r, &s_->squares);
    for_each(queue(), 1, arch::CocgAdvance{progress(), s_});
  }

  WorkVector p_ = new_vector();
  WorkVector q_ = new_vector();  // M r, and then A p
  Array<arch::CocgScalars> scalars_{context, 1};
  arch::CocgScalars* s_ = scalars_;
};

}  // namespace

std::unique_ptr<Krylov> make_cocg(std::shared_ptr<const Operator> a, Inverse m) {
  return std::make_unique<Cocg>(std::move(a), std::move(m));
}

}  // namespace lafem::detail
