#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/value_tasks.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

class AnyPrecision final : public UnfusedOperator {
 public:
  explicit AnyPrecision(const std::shared_ptr<const Operator>& a)
      : UnfusedOperator(a->context, a->format, a->rows, a->columns, {a}), a_(*a) {}

  bool takes(Format /*vectors*/) const override { return true; }

  void multiply(const Queue& queue, const Product& product) const override {
    if (a_.takes(product.y.format)) a_.multiply(queue, product);
    else UnfusedOperator::multiply(queue, product);
  }

  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override {
    if (a_.takes(product.y.format)) a_.multiply_transposed(queue, product, conjugated);
    else UnfusedOperator::multiply_transposed(queue, product, conjugated);
  }

  std::optional<CsrStorage> entries() const override { return a_.entries(); }
  bool take_diagonal(const VectorView& diagonal) const override { return a_.take_diagonal(diagonal); }

 private:
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    const Scratch::Loan x = scratch.borrow(product.x.size, format, product.count);
    const Scratch::Loan y = scratch.borrow(product.y.size, format, product.count);
    for (int j = 0; j < product.count; ++j) arch::copy(queue, x[j], product.only(j).x);
    multiply_by(a_, queue, product_of(y, x), adjoint);
    for (int j = 0; j < product.count; ++j) arch::copy(queue, product.only(j).y, y[j]);
  }

  const Operator& a_;
};

}  // namespace

Scratch::Loan::~Loan() {
  const std::lock_guard lock(owner_.mutex_);
  owner_.free_.splice(owner_.free_.begin(), vectors_);
}

Scratch::Loan Scratch::borrow(Index size, Format format, int count) const {
  std::list<WorkColumns> taken;
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(free_, [&](const WorkColumns& vectors) {
      return vectors.size == size && vectors.format == format && vectors.count == count;
    });
    if (found != free_.end()) taken.splice(taken.begin(), free_, found);
  }
  if (taken.empty()) taken.emplace_back(context_, size, format, count);
  return {*this, std::move(taken)};
}

void conjugate(const Queue& queue, const VectorView& y, const VectorView& x) {
  with_arithmetic_type(y.format, [&]<class V>(V) {
    for_each(queue, y.size, arch::ConjugateValue<V>{static_cast<V*>(y.data), static_cast<const V*>(x.data)});
  });
}

Product plain_product(const ColumnsView& image, const Product& product) {
  return {.y = image,
          .x = product.x,
          .count = product.count,
          .x_stride = product.x_stride,
          .y_stride = image.stride()};
}

void finish_product(const Queue& queue, const Product& product, const ColumnsView& image) {
  for (int j = 0; j < product.count; ++j) {
    const Product p = product.only(j);
    const auto operand = [&](const void* data) {
      return VectorView{const_cast<void*>(data), p.y.size, p.y.format};
    };
    if (p.weights == nullptr) {
      const bool moves_z = p.may_read_z() && p.z != p.y.data;
      if (moves_z) arch::scale(queue, p.y, operand(p.z), Factor::of(1));  // a copy would ignore the halt
      arch::axpby(queue, p.y, image[j], p.alpha, p.beta);
      continue;
    }
    if (p.may_read_z()) arch::axpby(queue, image[j], operand(p.z), p.beta, p.alpha);
    run<arch::Weigh>(queue, p.may_read_z() ? Factor::of(1) : p.alpha, operand(p.weights), image[j], image[j]);
    arch::axpby(queue, p.y, image[j], Factor::of(1), Factor::of(p.keep_y));
    if (p.keep_x != 0) arch::axpy(queue, p.y, p.x, Factor::of(p.keep_x));
  }
}

void UnfusedOperator::multiply(const Queue& queue, const Product& product) const {
  complete(queue, product.without_dot(), false);
  take_dot(queue, product);
}

/// A^T x = conj(A^H conj(x))
void UnfusedOperator::multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const {
  if (conjugated || !is_complex_format(format)) return complete(queue, product, true);
  const Scratch::Loan x = scratch.borrow(product.x.size, product.x.format, product.count);
  const Scratch::Loan image = scratch.borrow(product.y.size, product.y.format, product.count);
  for (int j = 0; j < product.count; ++j) conjugate(queue, x[j], product.only(j).x);
  complete(queue, product_of(image, x), true);
  for (int j = 0; j < product.count; ++j) conjugate(queue, image[j], image[j]);
  finish_product(queue, product, image);
}

void UnfusedOperator::complete(const Queue& queue, const Product& product, bool adjoint) const {
  if (queue.has_halted()) return;
  if (product.weights == nullptr && can_form(queue, product)) return form(queue, product, adjoint);
  const Scratch::Loan image = scratch.borrow(product.y.size, product.y.format, product.count);
  form(queue, plain_product(image, product), adjoint);
  finish_product(queue, product, image);
}

void multiply_by(const Operator& a, const Queue& queue, const Product& product, bool adjoint) {
  if (adjoint) a.multiply_transposed(queue, product, true);
  else a.multiply(queue, product);
}

std::shared_ptr<const Operator> in_any_precision(std::shared_ptr<const Operator> a) {
  const bool takes_both = a->takes(single_format(a->format)) && a->takes(wide_format(a->format));
  return takes_both ? std::move(a) : std::make_shared<AnyPrecision>(a);
}

const Operator& without_conversion(const Operator& a) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): operators are shared, and never temporaries
  return dynamic_cast<const AnyPrecision*>(&a) != nullptr ? *a.operands[0] : a;
}

}  // namespace lafem::detail
