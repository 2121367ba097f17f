#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/composition.hpp>

#include <map>

namespace lafem::detail {
namespace {

class Identity final : public ApproximateInverse {
 public:
  using ApproximateInverse::ApproximateInverse;

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) arch::scale(Queue::own_kernels(queue), z[j], r[j], Factor::of(1));
    sum_dot(queue, dot, r, z);
  }

  bool is_identity() const override { return true; }
};

class ByProduct final : public ApproximateInverse {
 public:
  ByProduct(std::shared_ptr<const Operator> m, Format vectors)
      : ApproximateInverse(m->context, m->rows, vectors), m_(std::move(m)) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    m_->multiply(queue, product_of(z, r).with_dot(dot, r));
  }
  bool can_record() const override { return m_->can_record(); }

 private:
  std::shared_ptr<const Operator> m_;
};

class Converting final : public ApproximateInverse {
 public:
  Converting(Inverse m, Format vectors) : ApproximateInverse(m->context, m->size, vectors), m_(std::move(m)) {
    reserve(1);
  }

  void reserve(int count) override {
    m_->reserve(count);
    room_.try_emplace(count, context, size, m_->format, 2 * count);
  }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    const WorkColumns& room = room_.at(z.count);
    for (int j = 0; j < z.count; ++j) arch::copy(queue, room[j], r[j]);
    m_->apply(queue, {room[z.count], z.count}, {room[0], z.count}, dot);
    for (int j = 0; j < z.count; ++j) arch::copy(queue, z[j], room[z.count + j]);
  }

  bool can_record() const override { return m_->can_record(); }

 private:
  Inverse m_;
  std::map<int, WorkColumns> room_;
};

class Filtering final : public ApproximateInverse {
 public:
  Filtering(Inverse m, Filter filter)
      : ApproximateInverse(m->context, m->size, m->format), m_(std::move(m)), filter_(std::move(filter)) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    m_->apply(queue, z, r);
    for (int j = 0; j < z.count; ++j) apply_filter(queue, filter_, z[j], Form::cor);
    sum_dot(queue, dot, r, z);
  }

  void reserve(int count) override { m_->reserve(count); }
  bool can_record() const override { return m_->can_record(); }

 private:
  Inverse m_;
  Filter filter_;
};

class FilteredOperator final : public Operator {
 public:
  FilteredOperator(const std::shared_ptr<const Operator>& a, Filter filter)
      : Operator(a->context, a->format, a->rows, a->columns, {a}), filter_(std::move(filter)) {}

  void multiply(const Queue& queue, const Product& product) const override {
    operands[0]->multiply(queue, product.without_dot());
    for (int j = 0; j < product.count; ++j) apply_filter(queue, filter_, product.only(j).y, Form::def);
    take_dot(queue, product);
  }

  bool takes(Format vectors) const override { return operands[0]->takes(vectors); }
  bool take_diagonal(const VectorView& diagonal) const override {
    return operands[0]->take_diagonal(diagonal);
  }

 private:
  Filter filter_;
};

class RowWeighted final : public Operator {
 public:
  RowWeighted(const std::shared_ptr<const Operator>& a, const WorkVector& weights)
      : Operator(a->context, weights.format, a->rows, a->columns, {a}), weights_(weights) {}

  void multiply(const Queue& queue, const Product& product) const override {
    operands[0]->multiply(queue, product.without_dot());
    run<arch::Weigh>(queue, Factor::of(1), weights_, product.y, product.y);
    take_dot(queue, product);
  }

 private:
  WorkVector weights_;
};

class ColumnWeighted final : public ApproximateInverse {
 public:
  ColumnWeighted(Inverse m, const WorkVector& weights)
      : ApproximateInverse(m->context, m->size, m->format), m_(std::move(m)), weights_(weights) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    run<arch::Weigh>(queue, Factor::of(1), weights_, r, weighted_);
    m_->apply(queue, z, weighted_);
    sum_dot(queue, dot, r, z);
  }

  bool can_record() const override { return m_->can_record(); }

 private:
  Inverse m_;
  WorkVector weights_;
  WorkVector weighted_{context, size, format};
};

}  // namespace

std::shared_ptr<const Operator> row_weighted(const std::shared_ptr<const Operator>& a,
                                             const WorkVector& weights) {
  return std::make_shared<RowWeighted>(a, weights);
}

Inverse column_weighted(Inverse m, const WorkVector& weights) {
  return std::make_shared<ColumnWeighted>(std::move(m), weights);
}

Inverse make_identity(const Context& context, Index size, Format vectors) {
  return std::make_shared<Identity>(context, size, vectors);
}

Inverse as_inverse(std::shared_ptr<const Operator> m, Format vectors) {
  return std::make_shared<ByProduct>(std::move(m), vectors);
}

Inverse for_vectors(Inverse m, Format vectors) {
  return m->format == vectors ? std::move(m) : std::make_shared<Converting>(std::move(m), vectors);
}

/// A factor other than 1 or -1 may be beyond the range of float, and so is applied in double precision.
Inverse users_inverse(const std::shared_ptr<const Operator>& m, double factor, Format vectors) {
  const Format taken = std::abs(factor) == 1 ? vectors : wide_format(vectors);
  return for_vectors(as_inverse(scaled(in_any_precision(m), {factor, 0}), taken), vectors);
}

Inverse filtered(Inverse m, const Filter& filter) {
  return filter.empty() ? std::move(m) : std::make_shared<Filtering>(std::move(m), filter);
}

std::shared_ptr<const Operator> filtered(std::shared_ptr<const Operator> a, const Filter& filter,
                                         Format vectors) {
  if (filter.empty()) return a;
  // A filter may allocate on its first use, which no graph allows.
  const WorkVector any(a->context, a->rows, vectors);
  arch::fill(a->context, any, Factor::of(0));
  apply_filter(a->context, filter, any, Form::def);
  return std::make_shared<FilteredOperator>(a, filter);
}

}  // namespace lafem::detail
