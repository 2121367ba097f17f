#pragma once

#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {

/// A matrix-free operator: the user's functions, called on views of the library's vectors.
template <class T>
class FunctionOperator final : public UnfusedOperator {
 public:
  using Function = typename LinearOperator<T>::Function;
  using Abilities = typename LinearOperator<T>::Abilities;

  FunctionOperator(const Context& where, Index row_count, Index column_count, Function function,
                   Abilities abilities)
      : UnfusedOperator(where, format_of<T>, row_count, column_count),
        function_(std::move(function)),
        abilities_(std::move(abilities)) {
    if (rows < 0 || columns < 0) fail("LinearOperator: it cannot be {} x {}", rows, columns);
    if (!function_) fail("LinearOperator: the function is empty");
  }

  bool can_record() const override { return abilities_.can_record; }

  bool take_diagonal(const VectorView& diagonal) const override {
    if (abilities_.diagonal) write(diagonal, abilities_.diagonal);
    return bool(abilities_.diagonal);
  }

 private:
  /// A recorded function also runs after the method has halted, and so must not write the method's vectors.
  bool can_form(const Queue& queue, const Product& product) const override {
    return product.is_plain() && (queue.halt == nullptr || queue.device.is_host() || !can_record());
  }

  void form(const Queue& /*queue*/, const Product& product, bool adjoint) const override {
    if (adjoint && !abilities_.adjoint) fail("apply: the matrix-free operator was given no transpose");
    if (!adjoint && product.count > 1 && abilities_.block_product) return form_block(product);
    const Function& function = adjoint ? abilities_.adjoint : function_;
    for (int j = 0; j < product.count; ++j) {
      const Product one = product.only(j);
      write(one.y, [&](DenseVector<T>& y) { function(y, Containers::borrow<T>(context, one.x)); });
    }
  }

  void form_block(const Product& product) const {
    const auto view = [&](const VectorView& first, Index stride) {
      return DenseMatrix<T>::view(context, static_cast<T*>(first.data), first.size, product.count,
                                  larger<Index>(stride, 1));
    };
    DenseMatrix<T> y = view(product.y, product.y_stride);
    const DenseMatrix<T> x = view(product.x, product.x_stride);
    call_user(context, [&] {
      abilities_.block_product(y, x);
      check_in_place(y.data(), product.y);
    });
  }

  template <class Fill>
  void write(const VectorView& place, const Fill& fill) const {
    DenseVector<T> y = Containers::borrow<T>(context, place);
    call_user(context, [&] {
      fill(y);
      check_in_place(y.data(), place);
    });
  }

  static void check_in_place(const T* output, const VectorView& place) {
    if (output != place.data) fail("apply: the function replaced y; it must write into it, as y.copy() does");
  }

  Function function_;
  Abilities abilities_;
};

}  // namespace lafem::detail
