#include <lafem/arch/block/block.hpp>
#include <lafem/arch/krylov/gmres.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/solver/krylov.hpp>

#include <cmath>

namespace lafem::detail {
namespace {

/// One cycle of flexible GMRES (Saad, 1993), with classical Gram-Schmidt done twice, so that each pass is one
/// block operation. It keeps the preconditioned vectors, and so takes a preconditioner that changes.
template <class W>
class Gmres final : public Krylov {
  using Step = arch::GmresStep<W>;

 public:
  Gmres(std::shared_ptr<const Operator> matrix, Inverse preconditioner, int restart, Format basis)
      : Krylov(std::move(matrix), std::move(preconditioner)),
        restart_(restart),
        basis_(context, x.size, basis, restart + 1),
        directions_(context, x.size, x.format, m->is_identity() ? 1 : restart) {}

 private:
  bool can_record() const override { return false; }  // each iteration is another

  void start(bool /*resume*/) override {
    column_ = 0;
    extend_basis();
  }

  /// The block operations do not heed the halt, and then change nothing that is still needed.
  void iterate() override {
    if (column_ == restart_) return;
    const VectorView z = directions_[m->is_identity() ? 0 : column_];
    arch::scale(queue(), m->is_identity() ? z : r, basis_[column_], Factor::of(1 / stretch_));
    if (!m->is_identity()) m->apply(queue(), z, r);
    a->multiply(queue(), {r, z});

    const BlockView known = first_of(basis_list_, column_ + 1);
    const BlockView image = first_of(r_list_, 1);
    for (const auto pass : {Step::first_pass, Step::second_pass}) {
      if (queue().has_halted()) return;
      arch::block_dot(context, {coefficients(column_ + 1), known, image, false});
      step(queue(), pass);
      arch::block_axpy(context, image, &image, known, coefficients(column_ + 1), {});
    }
    ++column_;
    extend_basis();
  }

  void extend_basis() {
    arch::norm2(queue(), norm_, r);
    if (column_ > 0) step(queue(), Step::rotate, column_ - 1);
    arch::scale(queue(), basis_[column_], r, {{stretch_, 0}, nullptr, norm_});
  }

  void finish(const arch::Progress& end) override {
    const auto count =
        static_cast<int>(end.iterations - (end.stop == static_cast<int>(arch::Stop::not_finite) ? 1 : 0));
    if (count == 0) return;
    step(context, Step::back_substitute, count);
    arch::block_axpy(context, first_of(x_list_, 1), nullptr,
                     first_of(m->is_identity() ? basis_list_ : direction_list_, count), coefficients(count),
                     {});
    if (m->is_identity())
      arch::scale(Queue::own_kernels(*device_of(context)), x, x, Factor::of(1 / stretch_));
  }

  void step(const Queue& where, typename Step::Phase phase, int column = -1) const {
    for_each(where, 1,
             Step{progress(), phase, column < 0 ? column_ : column, restart_ + 1, stretch_, triangle_,
                  cosines_, sines_, rotated_rhs_, coefficients_, norm_});
  }

  static BlockView first_of(const VectorList& list, int count) {
    return {std::span(list.vectors).first(count), list.table.as<Argument>(), list.size, list.format};
  }
  MatrixView coefficients(int count) const {
    return MatrixView::packed(coefficients_.data(), count, 1, tag_of<W>());
  }

  int restart_;
  WorkColumns basis_;
  WorkColumns directions_;
  int column_ = 0;
  double stretch_ = std::exp2(smaller(std::ilogb(double(total(context, x.size)) + 1) / 2, 14));
  VectorList basis_list_ = basis_.list(context), direction_list_ = directions_.list(context);
  VectorList r_list_ = ColumnsView(r).list(context), x_list_ = ColumnsView(x).list(context);
  Array<W> triangle_{context, Index{restart_ + 1} * restart_}, cosines_{context, restart_},
      rotated_rhs_{context, restart_ + 1}, coefficients_{context, restart_};
  Array<double> sines_{context, restart_};
  Array<Cell> norm_{context, 1};
};

}  // namespace

std::unique_ptr<Krylov> make_gmres(std::shared_ptr<const Operator> a, Inverse m, int restart, Format basis) {
  restart = static_cast<int>(smaller<Index>(restart, total(a->context, a->rows) + 1));
  if (is_complex_format(basis))
    return std::make_unique<Gmres<Cell>>(std::move(a), std::move(m), restart, basis);
  return std::make_unique<Gmres<double>>(std::move(a), std::move(m), restart, basis);
}

}  // namespace lafem::detail
