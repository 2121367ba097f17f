// A preconditioner, as the Krylov methods see it.
#pragma once

#include <lafem/container/columns.hpp>
#include <lafem/container/sparse/operator.hpp>

namespace lafem::detail {

/// M, which is about A^-1, for vectors of one format. It owns all the work vectors that it needs.
class ApproximateInverse {
 public:
  ApproximateInverse(const Context& where, Index rows, Format vector_format)
      : context(where), size(rows), format(vector_format) {}
  ApproximateInverse(const ApproximateInverse&) = delete;
  ApproximateInverse& operator=(const ApproximateInverse&) = delete;
  virtual ~ApproximateInverse() = default;

  /// z = M r, which lie apart; and for one vector <r, z>, if there is a place for it.
  virtual void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r,
                     Cell* dot = nullptr) const = 0;

  /// z = M^T r. Returns false, having done nothing, if M offers no transpose.
  virtual bool apply_transposed(const Queue& /*queue*/, const ColumnsView& /*z*/,
                                const ColumnsView& /*r*/) const {
    return false;
  }

  /// Makes room for so many vectors at once. There is always room for one.
  virtual void reserve(int /*count*/) {}

  virtual bool can_record() const { return true; }

  /// For a method that can fuse them: whether M is the identity, and its diagonal if it is nothing more.
  virtual bool is_identity() const { return false; }
  virtual const VectorView* diagonal() const { return nullptr; }

  const Context context;
  const Index size;
  const Format format;

 protected:
  static void sum_dot(const Queue& queue, Cell* dot, const VectorView& r, const VectorView& z) {
    take_dot(queue, Product{z, r}.with_dot(dot, r));
  }
};

using Inverse = std::shared_ptr<ApproximateInverse>;

}  // namespace lafem::detail
