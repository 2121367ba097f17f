#include <lafem/container/containers.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/working_matrix.hpp>

namespace lafem::detail {
namespace {

/// A float and its index take twice the bytes of a float in a block, and a double's 1.4 times.
constexpr double most_block_fill = 1.4;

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

WorkingMatrix::WorkingMatrix(SplitBlocks a, bool may_stay_csr)
    : matrix_(std::move(a)),
      stays_csr_(may_stay_csr && !(matrix_.own.is_scalar() && irregular_sell_pays(matrix_.own.blocks))) {}

WorkingMatrix::WorkingMatrix(const std::shared_ptr<const Operator>& matrix_free)
    : matrix_(zeros_like(*matrix_free)), matrix_free_(in_any_precision(matrix_free)) {}

WorkingMatrix WorkingMatrix::of(const std::shared_ptr<const Operator>& a, Format wide, double factor) {
  const std::optional<SplitCsr> entries = split_entries(*a);
  if (!entries) return WorkingMatrix(scaled(a, {factor, 0}));
  return {scaled_copy(entries->in_format(wide), {factor, 0}), true};
}

const SplitCsr& WorkingMatrix::split() const {
  return expanded_ ? *expanded_ : expanded_.emplace(matrix_.expanded());
}

void WorkingMatrix::set_block_size(int size) {
  if (std::exchange(block_size_, size) == size) return;
  blocks_.reset();
  blocks_may_pay_ = true;
}

BlockMatrix WorkingMatrix::blocks() {
  if (blocks_) return *blocks_;
  const BlockMatrix& own = matrix_.own;
  const BlockMatrix made = block_size_ == 0 || block_size_ == own.height
                               ? own
                               : BlockMatrix::grouped(csr(), block_size_, block_size_);
  blocks_may_pay_ = !made.is_scalar() && made.has_product() &&
                    double(made.nonzeros) <= most_block_fill * double(own.nonzeros);
  if (blocks_may_pay_) blocks_ = made;
  return made;
}

std::shared_ptr<const Operator> WorkingMatrix::own_product(Format values) {
  if (blocks_may_pay_ && (bytes_of(values) > 2 || stays_csr_)) {
    blocks();
    if (blocks_) return product_with(blocks_->in_format(compute_format(values)));
  }
  if (stays_csr_) return csr_operator(csr().in_format(compute_format(values)));
  if (!pattern_) pattern_ = std::make_shared<SellPattern>(csr());
  return std::make_shared<SellProduct>(pattern_, csr(), values);
}

std::shared_ptr<const Operator> WorkingMatrix::in(Precision precision) {
  if (matrix_free_) return matrix_free_;
  const Format values = values_in(precision, wide_format(matrix_.own.format));
  std::shared_ptr<const Operator>& copy = copies_[values];
  if (!copy) copy = with_ghost_columns(matrix_, own_product(values), compute_format(values));
  return copy;
}

void WorkingMatrix::forget_copies() {
  copies_.clear();
  blocks_.reset();
}

void WorkingMatrix::set_values(const WorkingMatrix& a) {
  set_values(a.matrix_);
  matrix_free_ = a.matrix_free_;
}

void WorkingMatrix::set_values(SplitBlocks a) {
  matrix_ = std::move(a);
  expanded_.reset();
  forget_copies();
}

void WorkingMatrix::round_to_single() { set_values(matrix_.in_format(single_format(matrix_.own.format))); }

}  // namespace lafem::detail
