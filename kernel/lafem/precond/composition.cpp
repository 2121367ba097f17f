#include <lafem/arch/axpy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// An operator that passes alpha, beta and z on to its operands' kernels.
class Composition : public DerivedOperator {
 public:
  Composition(const Operator& like, Index row_count, Index column_count, Operands made_of)
      : DerivedOperator(like.context, like.format, row_count, column_count, converting(std::move(made_of))) {}

  bool takes(Format /*vectors*/) const final { return true; }

 protected:
  bool can_form(const Queue& /*queue*/, const Product& /*product*/) const override { return true; }

  /// What `combine` makes of the entries of the two operands, if both have some.
  template <class Combine>
  std::optional<SplitCsr> from_both(const Combine& combine) const {
    const std::optional<SplitCsr> first = split_entries(*operands[0]);
    const std::optional<SplitCsr> second = first ? split_entries(*operands[1]) : std::nullopt;
    return first && second ? std::optional(combine(*first, *second)) : std::nullopt;
  }

 private:
  static Operands converting(Operands all) {
    std::ranges::transform(all, all.begin(), in_any_precision);
    return all;
  }
};

class IdentityOperator final : public DerivedOperator {
 public:
  using DerivedOperator::DerivedOperator;

  bool takes(Format /*vectors*/) const override { return true; }

  std::optional<SplitCsr> derive_entries() const override {
    return SplitCsr::of(arch::identity_matrix(context, format, rows));
  }

 private:
  void form(const Queue& queue, const Product& product, bool /*adjoint*/) const override {
    for (int j = 0; j < product.count; ++j)
      arch::scale(queue, product.only(j).y, product.only(j).x, Factor::of(1));
  }
};

class Scaled final : public Composition {
 public:
  Scaled(const SharedOperator& a, Cell factor) : Composition(*a, a->rows, a->columns, {a}), factor_(factor) {}

  std::optional<SplitCsr> derive_entries() const override {
    const std::optional<SplitCsr> a = split_entries(*operands[0]);
    return a ? std::optional(scaled_copy(*a, factor_)) : std::nullopt;
  }

  bool take_diagonal(const VectorView& diagonal) const override {
    if (!operands[0]->take_diagonal(diagonal)) return false;
    arch::scale(context, diagonal, diagonal, {factor_});
    return true;
  }

  void multiply(const Queue& queue, const Product& product) const override {
    operands[0]->multiply(queue, with_factor(product, factor_));
  }

 private:
  static Product with_factor(Product product, Cell factor) {
    product.alpha.constant = factor * product.alpha.constant;
    return product;
  }

  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    multiply_by(*operands[0], queue, with_factor(product, adjoint ? conj(factor_) : factor_), adjoint);
  }

  Cell factor_;
};

class Added final : public Composition {
 public:
  Added(const SharedOperator& a, const SharedOperator& b) : Composition(*a, a->rows, a->columns, {a, b}) {}

  std::optional<SplitCsr> derive_entries() const override { return from_both(matrix_sum); }

  bool take_diagonal(const VectorView& diagonal) const override {
    const WorkVector second(context, diagonal.size, format);
    if (!operands[0]->take_diagonal(diagonal) || !operands[1]->take_diagonal(second)) return false;
    arch::axpy(context, diagonal, second, Factor::of(1));
    return true;
  }

 private:
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    multiply_by(*operands[0], queue, product, adjoint);
    Product addition = product;
    addition.z = product.y.data;
    addition.beta = Factor::of(1);
    multiply_by(*operands[1], queue, addition, adjoint);
  }
};

class Chained final : public Composition {
 public:
  Chained(const SharedOperator& a, const SharedOperator& b) : Composition(*a, a->rows, b->columns, {a, b}) {}

  std::optional<SplitCsr> derive_entries() const override { return from_both(matrix_product); }

 private:
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    const Scratch::Loan between = scratch.borrow(operands[0]->columns, product.x.format, product.count);
    multiply_by(*operands[adjoint ? 0 : 1], queue, plain_product(between, product), adjoint);
    Product last = product;
    last.x = between;
    last.x_stride = between.stride();
    multiply_by(*operands[adjoint ? 1 : 0], queue, last, adjoint);
  }
};

class Transposed final : public Composition {
 public:
  Transposed(const SharedOperator& a, bool conjugated)
      : Composition(*a, a->columns, a->rows, {a}), conjugated_(conjugated) {}

  std::optional<SplitCsr> derive_entries() const override {
    const std::optional<SplitCsr> a = split_entries(*operands[0]);
    return a ? std::optional(transpose(*a, conjugated_)) : std::nullopt;
  }

 private:
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    if (!adjoint) operands[0]->multiply_transposed(queue, product, conjugated_);
    else if (conjugated_ || !is_complex_format(format)) operands[0]->multiply(queue, product);
    else fail("apply: a block would be conjugated without being transposed");
  }

  bool conjugated_;
};

/// The multiplicative Schwarz method. Its operands are the steps, and then A. Its adjoint takes the steps in
/// the opposite order.
class InTurn final : public Composition {
 public:
  explicit InTurn(const Operands& all) : Composition(*all.back(), all.back()->rows, all.back()->rows, all) {}

  std::optional<SplitCsr> derive_entries() const override { return std::nullopt; }

 private:
  bool can_form(const Queue& /*queue*/, const Product& product) const override { return product.is_plain(); }

  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    const Index steps = std::ssize(operands) - 1;
    const auto step = [&](Index k) -> const Operator& { return *operands[adjoint ? steps - 1 - k : k]; };
    const Scratch::Loan residual = scratch.borrow(rows, product.x.format, product.count);
    multiply_by(step(0), queue, product, adjoint);
    for (Index k = 1; k < steps; ++k) {
      for (int j = 0; j < product.count; ++j) {
        const Product one = product.only(j);
        multiply_by(*operands.back(), queue, Product::residual(residual[j], one.y, one.x), adjoint);
      }
      Product correction = Product::update(product.y, residual, Factor::of(1), Factor::of(1));
      correction.count = product.count;
      correction.x_stride = residual.stride();
      correction.y_stride = product.y_stride;
      multiply_by(step(k), queue, correction, adjoint);
    }
  }
};

}  // namespace

SharedOperator identity_operator(const Context& context, Format format, Index size) {
  return std::make_shared<IdentityOperator>(context, format, size, size);
}

SharedOperator scaled(const SharedOperator& a, Cell factor) {
  return factor == Cell{1, 0} ? a : std::make_shared<Scaled>(a, factor);
}

SharedOperator added(const SharedOperator& a, const SharedOperator& b) {
  return std::make_shared<Added>(a, b);
}

SharedOperator chained(const SharedOperator& a, const SharedOperator& b) {
  return std::make_shared<Chained>(a, b);
}

SharedOperator transpose_of(const SharedOperator& a, bool conjugated) {
  return std::make_shared<Transposed>(a, conjugated);
}

SharedOperator in_turn(const SharedOperator& a, const Operands& steps) {
  Operands all = steps;
  all.push_back(a);
  return std::make_shared<InTurn>(all);
}

}  // namespace lafem::detail
