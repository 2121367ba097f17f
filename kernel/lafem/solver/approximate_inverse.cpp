// The preconditioners that are one step, or add one to another.
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dense/batch.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/krylov/progress.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {
namespace {

class Identity final : public ApproximateInverse {
 public:
  using ApproximateInverse::ApproximateInverse;

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) arch::copy(queue, z[j], r[j]);
    sum_dot(queue, dot, r, z);
  }

  bool is_identity() const override { return true; }
};

class Jacobi final : public ApproximateInverse {
 public:
  Jacobi(const Context& where, const VectorView& inverse, Format vectors)
      : ApproximateInverse(where, inverse.size, vectors), inverse_(where, size, vectors) {
    arch::copy(context, inverse_, inverse);
  }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) run<arch::Weigh>(queue, Factor::of(1), inverse_, r[j], z[j]);
    sum_dot(queue, dot, r, z);
  }

  const VectorView* diagonal() const override { return &inverse_; }

 private:
  WorkVector inverse_;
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

}  // namespace

Inverse make_identity(const Context& context, Index size, Format vectors) {
  return std::make_shared<Identity>(context, size, vectors);
}

Inverse make_jacobi(const Context& context, const VectorView& inverse_diagonal, Format vectors) {
  return std::make_shared<Jacobi>(context, inverse_diagonal, vectors);
}

/// Blocks that are stored row by row are their transposes to the batch, and so are the inverses.
Inverse make_block_jacobi(const CsrStorage& a, int side, Precision precision) {
  const Context& context = a.context;
  const Index count = divide_up(a.rows, side);
  const Buffer blocks(context, count * side * side, bytes_of(a.format));
  with_type(WideTypes{}, a.format, [&]<class W>(W) {
    for_each(context, count * side, arch::TakeBlockRow<W>{a.view(), side, blocks.as<W>()});
  });
  const BatchView batch{MatrixView::packed(blocks.data(), side, side, a.format), count};
  const auto failure = collect<FirstIndex>(
      context, [&](FirstIndex* first) { arch::batch_invert(context, batch, batch, first); });
  if (failure.found())
    throw Unusable{SolveStatus::zero_diagonal, failure.value / max_batch_side * side,
                   "starts a singular block, which block Jacobi cannot invert"};

  const CsrStorage inverse =
      arch::write_rows(context, a.rows, a.rows, arch::ListBlockRow{{}, a.rows, side}, count * side * side)
          .gather(blocks, a.format);
  const Precision kept = precision == Precision::full ? precision : Precision::single;
  return as_inverse(WorkingMatrix(SplitCsr::of(inverse), true).in(kept), values_in(kept, a.format));
}

Inverse as_inverse(std::shared_ptr<const Operator> m, Format vectors) {
  return std::make_shared<ByProduct>(std::move(m), vectors);
}

Inverse for_vectors(Inverse m, Format vectors) {
  return m->format == vectors ? std::move(m) : std::make_shared<Converting>(std::move(m), vectors);
}

Inverse filtered(Inverse m, const Filter& filter) {
  return filter.empty() ? std::move(m) : std::make_shared<Filtering>(std::move(m), filter);
}

}  // namespace lafem::detail
