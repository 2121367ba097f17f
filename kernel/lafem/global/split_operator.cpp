#include <lafem/arch/halo.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

class OblongProduct final : public Operator {
 public:
  explicit OblongProduct(const BlockMatrix& a) : Operator(a.context, a.format, a.rows, a.columns), a_(a) {}

  void multiply(const Queue& queue, const Product& product) const override {
    arch::multiply(queue, a_.view(), product);
  }

 private:
  BlockMatrix a_;
};

class OnExtendedVectors final : public Operator {
 public:
  OnExtendedVectors(std::shared_ptr<const Halo> halo, std::shared_ptr<const Operator> local, Format vectors)
      : Operator(halo->context, local->format, local->rows, halo->numbering.ranges.own()),
        halo_(std::move(halo)),
        local_(std::move(local)),
        extended_(context, local_->columns, vectors) {}

  void multiply(const Queue& queue, const Product& product) const override {
    for (int j = 0; j < product.count && !queue.has_halted(); ++j) {
      Product one = product.only(j).without_dot();
      halo_->extend_into(extended_, one.x);
      one.x = extended_;
      local_->multiply(queue, one);
    }
    take_dot(queue, product);
  }

  bool can_record() const override { return false; }

 private:
  std::shared_ptr<const Halo> halo_;
  std::shared_ptr<const Operator> local_;
  WorkVector extended_;
};

class GhostRows final : public Operator {
 public:
  GhostRows(std::shared_ptr<const Halo> halo, std::shared_ptr<const Operator> own, CsrStorage ghost_rows)
      : Operator(halo->context, own->format, own->rows, own->columns),
        halo_(std::move(halo)),
        own_(std::move(own)),
        ghost_rows_(std::move(ghost_rows)) {}

  void multiply(const Queue& queue, const Product& product) const override {
    for (int j = 0; j < product.count && !queue.has_halted(); ++j) {
      const Product one = product.only(j).without_dot();
      halo_->add_back(
          queue, one.y,
          [&](const VectorView& terms) {
            arch::multiply(queue, ghost_rows_.view(), {terms, one.x, one.alpha});
          },
          [&] { own_->multiply(queue, one); });
    }
    take_dot(queue, product);
  }

  bool can_record() const override { return false; }

 private:
  std::shared_ptr<const Halo> halo_;
  std::shared_ptr<const Operator> own_;
  CsrStorage ghost_rows_;
};

}  // namespace

SplitOperator::SplitOperator(const SplitCsr& a) : SplitOperator(a, csr_operator(a.own), a.own.format) {}

SplitOperator::SplitOperator(const SplitCsr& a, std::shared_ptr<const Operator> own, Format vectors)
    : Operator(a.context, a.own.format, a.own.rows, a.own.columns),
      matrix(a),
      own_(std::move(own)),
      ghost_(csr_operator(a.halo ? a.ghost.in_format(vectors) : a.ghost)) {
  if (a.ghost.nonzeros > 0) border_ = arch::filled_rows(a.ghost.context, a.ghost.view().offsets, rows);
}

void SplitOperator::multiply(const Queue& queue, const Product& product) const {
  if (!matrix.halo) return own_->multiply(queue, product);
  if (queue.has_halted()) return;
  const void* const ghosts =
      matrix.halo->fetch(queue, product, [&] { own_->multiply(queue, product.without_dot()); });
  with_type(ArithmeticTypes{}, ghost_->format, [&]<class T>(T) {
    for_each(queue, border_.size(),
             arch::AddGhostTerms<T>{storage_of(*ghost_).view(), border_, static_cast<const T*>(ghosts),
                                    static_cast<T*>(product.y.data), static_cast<const T*>(product.weights),
                                    product.alpha, product.count, product.y_stride});
  });
  take_dot(queue, product);
}

void SplitOperator::multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const {
  if (!matrix.halo) return own_->multiply_transposed(queue, product, conjugated);
  for (int j = 0; j < product.count && !queue.has_halted(); ++j) {
    const Product one = product.only(j);
    matrix.halo->add_back(
        queue, one.y,
        [&](const VectorView& terms) {
          ghost_->multiply_transposed(queue, {terms, one.x, one.alpha}, conjugated);
        },
        [&] { own_->multiply_transposed(queue, one, conjugated); });
  }
}

bool SplitOperator::take_diagonal(const VectorView& diagonal) const {
  if (matrix.halo && matrix.rows != matrix.halo->numbering.ranges)
    fail("diagonal: the rows and the columns are not partitioned alike");
  arch::diagonal(context, diagonal, matrix.own.view());
  return true;
}

std::shared_ptr<const Operator> product_with(const BlockMatrix& a) {
  if (a.height == a.width) return std::make_shared<BlockCsrOperator>(a.blocks, a.height);
  return std::make_shared<OblongProduct>(a);
}

std::shared_ptr<const Operator> product_with(const SplitBlocks& a) {
  return with_ghost_columns(a, product_with(a.own), a.own.format);
}

std::shared_ptr<const Operator> with_ghost_columns(const RankRows& a, std::shared_ptr<const Operator> own,
                                                   Format vectors) {
  if (!a.halo) return own;
  const CsrStorage shape{own->context, a.ghost.format, own->rows, own->columns};
  return std::make_shared<SplitOperator>(SplitCsr(a.context, a.rows, shape, a.ghost, a.halo), std::move(own),
                                         vectors);
}

std::shared_ptr<const Operator> on_extended_vectors(std::shared_ptr<const Halo> halo,
                                                    std::shared_ptr<const Operator> local, Format vectors) {
  return std::make_shared<OnExtendedVectors>(std::move(halo), std::move(local), vectors);
}

std::shared_ptr<const Operator> with_ghost_rows(std::shared_ptr<const Halo> halo,
                                                std::shared_ptr<const Operator> own,
                                                const CsrStorage& ghost_rows) {
  return std::make_shared<GhostRows>(std::move(halo), std::move(own), ghost_rows);
}

}  // namespace lafem::detail
