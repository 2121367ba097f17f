#include <lafem/arch/axpby.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/solver/columns.hpp>
#include <lafem/solver/working_matrix.hpp>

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

/// An operator that adds a step to another's product.
class Wrapper : public Operator {
 public:
  explicit Wrapper(std::shared_ptr<const Operator> a)
      : Operator(a->context, wide_format(a->format), a->rows, a->columns), inner(std::move(a)) {}
  bool can_record() const final { return inner->can_record(); }

  const std::shared_ptr<const Operator> inner;
};

class Filtered final : public Wrapper {
 public:
  Filtered(std::shared_ptr<const Operator> a, Filter filter)
      : Wrapper(std::move(a)), filter_(std::move(filter)) {}

  void multiply(const Queue& queue, const Product& product) const override {
    Product plain = product;
    plain.dot = nullptr;
    inner->multiply(queue, plain);
    for (int j = 0; j < product.count; ++j) apply_filter(queue, filter_, product.only(j).y, Form::def);
    take_dot(queue, product);
  }

 private:
  Filter filter_;
};

class Widened final : public Wrapper {
 public:
  explicit Widened(std::shared_ptr<const Operator> a)
      : Wrapper(std::move(a)), x_(context, columns, inner->format), y_(context, rows, inner->format) {}

  void multiply(const Queue& queue, const Product& product) const override {
    for (int j = 0; j < product.count; ++j) {
      const Product one = product.only(j);
      arch::copy(queue, x_, one.x);
      inner->multiply(queue, {y_, x_});
      if (one.may_read_z()) arch::copy(queue, one.y, {const_cast<void*>(one.z), rows, format});
      arch::axpby(queue, one.y, y_, one.alpha, one.beta);
    }
    take_dot(queue, product);
  }

 private:
  WorkVector x_;
  WorkVector y_;
};

}  // namespace

Format values_in(Precision precision, Format wide) {
  if (precision == Precision::full) return wide;
  if (precision == Precision::single || is_complex_format(wide)) return single_format(wide);
  if (precision == Precision::half) return Format::half;
  return precision == Precision::bfloat16 ? Format::bfloat16 : Format::fixed16;
}

WorkingMatrix::WorkingMatrix(SplitCsr a, bool may_stay_csr)
    : matrix_(std::move(a)), stays_csr_(may_stay_csr && !irregular_sell_pays(csr())) {}

std::shared_ptr<const Operator> WorkingMatrix::in(Precision precision) {
  const Format values = values_in(precision, wide_format(csr().format));
  std::shared_ptr<const Operator>& copy = copies_[values];
  if (copy) return copy;
  if (!stays_csr_ && !pattern_) pattern_ = std::make_shared<SellPattern>(csr());
  const std::shared_ptr<const Operator> own = stays_csr_
                                                  ? csr_operator(csr().in_format(compute_format(values)))
                                                  : std::make_shared<SellProduct>(pattern_, csr(), values);
  return copy = with_ghost_columns(matrix_, own, compute_format(values));
}

void WorkingMatrix::set_values(SplitCsr a) {
  matrix_ = std::move(a);
  forget_copies();
}

void WorkingMatrix::round_to_single() {
  forget_copies();
  matrix_ = matrix_.in_format(single_format(csr().format));
}

std::shared_ptr<const Operator> filtered(std::shared_ptr<const Operator> a, const Filter& filter,
                                         Format vectors) {
  if (filter.empty()) return a;
  // A filter may allocate on its first use, which no graph allows.
  const WorkVector any(a->context, a->rows, vectors);
  arch::fill(a->context, any, Factor::of(0));
  apply_filter(a->context, filter, any, Form::def);
  return std::make_shared<Filtered>(std::move(a), filter);
}

std::shared_ptr<const Operator> widened(std::shared_ptr<const Operator> a) {
  return a->format == wide_format(a->format) ? std::move(a) : std::make_shared<Widened>(std::move(a));
}

}  // namespace lafem::detail
