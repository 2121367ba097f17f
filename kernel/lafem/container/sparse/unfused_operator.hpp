// Operators that have no kernel of their own to fuse a Product into. One plain ending serves them all.
#pragma once

#include <lafem/arch/dense/modes.hpp>
#include <lafem/container/columns.hpp>
#include <lafem/container/sparse/operator.hpp>

#include <list>

namespace lafem::detail {

/// Work vectors that are allocated when they are first borrowed, and kept. So a product that has run once can
/// run again without allocating, and two threads never hold the same vectors.
class Scratch {
 public:
  /// The vectors go back when the loan ends. Work that was queued on them before that is safe.
  class Loan : public ColumnsView {
   public:
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

   private:
    friend Scratch;
    Loan(const Scratch& owner, std::list<WorkColumns> vectors)
        : ColumnsView(vectors.front()), owner_(owner), vectors_(std::move(vectors)) {}

    const Scratch& owner_;
    std::list<WorkColumns> vectors_;
  };

  explicit Scratch(const Context& context) : context_(context) {}

  Loan borrow(Index size, Format format, int count = 1) const;

 private:
  Context context_;
  mutable std::mutex mutex_;
  mutable std::list<WorkColumns> free_;
};

/// y = A x into `image`, for the vectors x of a product.
Product plain_product(const ColumnsView& image, const Product& product);

/// Completes a product, all but its dot, from the images A x. It overwrites the images, and heeds the halt.
void finish_product(const Queue& queue, const Product& product, const ColumnsView& image);

/// A subclass forms the product as far as it can, and this class adds the rest with vector operations.
class UnfusedOperator : public Operator {
 public:
  using Operator::Operator;

  void multiply(const Queue& queue, const Product& product) const override;
  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override;

 protected:
  /// Whether form() can take this product as it is. It must take a plain one on a queue with no halt.
  virtual bool can_form(const Queue& /*queue*/, const Product& product) const { return product.is_plain(); }

  /// The product with A, or with A^H. It has no weights and no dot.
  virtual void form(const Queue& queue, const Product& product, bool adjoint) const = 0;

  const Scratch scratch{context};

 private:
  void complete(const Queue& queue, const Product& product, bool adjoint) const;
};

/// y = conj(x), where y may be the very same as x.
void conjugate(const Queue& queue, const VectorView& y, const VectorView& x);

/// y = op(A) x and what else the product asks for, with A or A^H.
void multiply_by(const Operator& a, const Queue& queue, const Product& product, bool adjoint);

/// The same operator for vectors in single and in double precision. Those that it does not take itself are
/// converted on the way in and out.
std::shared_ptr<const Operator> in_any_precision(std::shared_ptr<const Operator> a);

/// The operator that in_any_precision was given.
const Operator& without_conversion(const Operator& a);

}  // namespace lafem::detail
