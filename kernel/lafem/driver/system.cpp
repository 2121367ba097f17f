#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/system.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {

System::System(const std::shared_ptr<const Operator>& a, const SolveOptions& options)
    : ScaledMatrix(a, options) {
  if (options.preconditioner_matrix)
    separate_.emplace(Containers::body(*options.preconditioner_matrix), options);
  check_matrix_for(options.preconditioner, *preconditioner_matrix().working);
  adopt_scale();
}

bool System::refresh(const std::shared_ptr<const Operator>& a, const SolveOptions& options) {
  const std::optional<AnyOperator>& other = options.preconditioner_matrix;
  if (other.has_value() != separate_.has_value() || !ScaledMatrix::refresh(a)) return false;
  if (other && separate_ && !separate_->refresh(Containers::body(*other))) return false;
  adopt_scale();
  return true;
}

/// An operator that shows nothing of itself is taken to have the sign and the size of its preconditioning
/// matrix.
void System::adopt_scale() {
  if (separate_ && !working->has_diagonal && separate_->scale != 1) scale_matrix_free(separate_->scale);
}

std::shared_ptr<const Operator> System::product(Precision precision) const {
  const std::shared_ptr<const Operator> a = working->matrix.in(precision);
  return has_entries() ? filtered(a, filter, vectors(precision))
                       : a;  // a matrix-free one is filtered already
}

double System::true_residual(const VectorView& r, const VectorView& x, double x_norm, const VectorView& b,
                             double aim) const {
  const auto filtered_norm = [&] {
    apply_filter(context, filter, r, Form::def);
    return norm_of(context, r);
  };
  if (x_norm == 0 && entries && !working->survey.not_finite.found()) arch::copy(context, r, b);
  else given->multiply(context, Product::residual(r, x, b));
  const double norm = filtered_norm();
  const double rounding = 0x1p-53 * working->survey.largest_sum.value() / std::abs(scale) * x_norm;
  if (!entries || !(rounding > 0.01 * std::max(norm, aim))) return norm;

  // Here the residual's own rounding matters, and corrections would learn to cancel it, not the error. So
  // they get the exact residual.
  const void* const ghosts = entries->halo ? entries->halo->fetch(context, {r, x}, [] {}) : nullptr;
  arch::exact_residual(context, r, entries->own.view(), x, b, entries->ghost.view(), ghosts);
  return std::max(norm, filtered_norm());
}

void System::residual_sizes(const VectorView& sizes, const VectorView& inverses, const VectorView& x,
                            double least, const VectorView& b) const {
  if (!entries) return;
  const SplitCsr& a = *entries;
  const void* const ghosts = a.halo ? a.halo->fetch(context, {sizes, x}, [] {}) : nullptr;
  with_type(WideTypes{}, wide, [&]<class W>(W) {
    const auto typed = [](const VectorView& v) { return static_cast<W*>(v.data); };
    for_each(context, size,
             arch::SizeOfResidual<W>{a.own.view(), typed(x), typed(b), a.ghost.view(),
                                     static_cast<const W*>(ghosts), least, typed(sizes), typed(inverses)});
  });
}

}  // namespace lafem::detail
