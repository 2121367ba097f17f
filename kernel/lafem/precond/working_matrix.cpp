#include <lafem/container/containers.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/working_matrix.hpp>

namespace lafem::detail {
namespace {

class SellProduct final : public Operator {
 public:
  SellProduct(std::shared_ptr<const SellPattern> pattern, const CsrStorage& a, Format values)
      : Operator(a.context, a.format, a.rows, a.columns), sell_(std::move(pattern), a, values) {}

  void multiply(const Queue& queue, const Product& product) const override { sell_.multiply(queue, product); }

 private:
  Sell sell_;
};

SplitCsr zeros_like(const Operator& a) {
  const Format wide = wide_format(a.format);
  const CsrStorage own{a.context.local(), wide, a.rows, a.columns};
  return {a.context, {a.context, a.rows}, own, {own.context, wide}, nullptr};
}

}  // namespace

Format values_in(Precision precision, Format wide) {
  if (precision == Precision::full) return wide;
  if (precision == Precision::single || is_complex_format(wide)) return single_format(wide);
  if (precision == Precision::half) return Format::half;
  return precision == Precision::bfloat16 ? Format::bfloat16 : Format::fixed16;
}

WorkingMatrix::WorkingMatrix(SplitCsr a, bool may_stay_csr)
    : matrix_(std::move(a)), stays_csr_(may_stay_csr && !irregular_sell_pays(csr())) {}

WorkingMatrix::WorkingMatrix(const std::shared_ptr<const Operator>& matrix_free)
    : matrix_(zeros_like(*matrix_free)), matrix_free_(in_any_precision(matrix_free)) {}

WorkingMatrix WorkingMatrix::of(const std::shared_ptr<const Operator>& a, Format wide, double factor) {
  const std::optional<SplitCsr> entries = split_entries(*a);
  if (!entries) return WorkingMatrix(scaled(a, {factor, 0}));
  return {scaled_copy(entries->in_format(wide), {factor, 0}), true};
}

std::shared_ptr<const Operator> WorkingMatrix::in(Precision precision) {
  if (matrix_free_) return matrix_free_;
  const Format values = values_in(precision, wide_format(csr().format));
  std::shared_ptr<const Operator>& copy = copies_[values];
  if (copy) return copy;
  if (!stays_csr_ && !pattern_) pattern_ = std::make_shared<SellPattern>(csr());
  const std::shared_ptr<const Operator> own = stays_csr_
                                                  ? csr_operator(csr().in_format(compute_format(values)))
                                                  : std::make_shared<SellProduct>(pattern_, csr(), values);
  return copy = with_ghost_columns(matrix_, own, compute_format(values));
}

void WorkingMatrix::set_values(const WorkingMatrix& a) {
  matrix_ = a.matrix_;
  matrix_free_ = a.matrix_free_;
  forget_copies();
}

void WorkingMatrix::set_values(SplitCsr a) {
  matrix_ = std::move(a);
  forget_copies();
}

void WorkingMatrix::round_to_single() {
  forget_copies();
  matrix_ = matrix_.in_format(single_format(csr().format));
}

}  // namespace lafem::detail
