#pragma once

#include <lafem/arch/csr_view.hpp>
#include <lafem/arch/engine/accumulators.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/vector_view.hpp>

namespace lafem::detail {

/// y = alpha A x + beta z, and <x, y> if there is a place for it. Rows are summed in the vectors' type.
struct CsrProduct {
  CsrView a;
  const void* x;
  const void* z;
  void* y;
  Factor alpha;
  Factor beta;
  Cell* dot;
};

/// What happens to a row's sum, on either backend.
template <class T>
class RowFinisher {
 public:
  LAFEM_HOST_DEVICE explicit RowFinisher(const CsrProduct& p)
      : x_(p.dot != nullptr ? static_cast<const T*>(p.x) : nullptr),
        z_(static_cast<const T*>(p.z)),
        y_(static_cast<T*>(p.y)),
        alpha_(p.alpha.value<T>()),
        beta_(p.beta.value<T>()) {}

  LAFEM_HOST_DEVICE void operator()(Index row, T sum) {
    T result = alpha_ * sum;
    if (!(beta_ == T{})) result += beta_ * z_[row];
    y_[row] = result;
    if (x_ != nullptr) dot.add(conj(cast<Wide<T>>(x_[row])) * cast<Wide<T>>(result));
  }

  Sum<Wide<T>> dot{};

 private:
  const T* x_;
  const T* z_;
  T* y_;
  T alpha_;
  T beta_;
};

/// A matrix entry times a vector entry that may be wider.
template <class V, class T>
LAFEM_HOST_DEVICE T times(V value, T x) {
  return cast<T>(value) * x;
}

/// Calls visit(V{}, T{}) with the types of matrix and vectors: the same, or vectors in double precision.
template <class Visit>
void with_product_types(Format matrix, Format vectors, const Visit& visit) {
  with_arithmetic_type(matrix, [&](auto value) {
    if (vectors == matrix) visit(value, value);
    else visit(value, Wide<decltype(value)>{});
  });
}

namespace generic {
void csr_product(const CsrProduct& product, Format vectors);
}
namespace cuda {
void csr_product(const Queue& queue, const CsrProduct& product, Format vectors);
}

namespace arch {

/// y = alpha A x + beta z. z may be y, and is not read if beta is 0; x and A must lie apart from y.
void apply(const Queue& queue, const VectorView& y, const CsrView& a, const VectorView& x,
           const Factor& alpha, const VectorView& z, const Factor& beta, Cell* dot = nullptr);

/// y = A x
inline void apply(const Queue& queue, const VectorView& y, const CsrView& a, const VectorView& x) {
  apply(queue, y, a, x, Factor::of(1), y, Factor::of(0));
}

/// y = A x; sums <x, y>.
inline void apply_dot(const Queue& queue, Cell* dot, const VectorView& y, const CsrView& a,
                      const VectorView& x) {
  apply(queue, y, a, x, Factor::of(1), y, Factor::of(0), dot);
}

/// r = b - A x
inline void residual(const Queue& queue, const VectorView& r, const CsrView& a, const VectorView& x,
                     const VectorView& b) {
  apply(queue, r, a, x, Factor::of(-1), b, Factor::of(1));
}

}  // namespace arch
}  // namespace lafem::detail
