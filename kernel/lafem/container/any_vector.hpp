// Where DenseVector's templates over two formats lose their types.
#pragma once

#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/runtime/scalar.hpp>

namespace lafem {

template <detail::VectorEntry T>
class DenseVector;

namespace detail {

/// The library's way into its containers.
struct Containers;

template <class T>
VectorView view_of(const DenseVector<T>& x) {
  return {x.buffer_.data(), x.size(), format_of<T>, is_fixed<T> ? x.scales_.template as<float>() : nullptr};
}

class AnyVector {
 public:
  template <class T>
  AnyVector(const DenseVector<T>& x) : AnyVector(x.context(), view_of(x)) {}
  AnyVector(const Context& context, const VectorView& view) : context_(&context), view_(view) {}

  const Context& context() const { return *context_; }
  friend const VectorView& view_of(const AnyVector& x) { return x.view_; }

 private:
  const Context* context_;
  VectorView view_;
};

using AnyCoefficient = Coefficient<std::complex<double>>;

/// Between any two formats and contexts.
void copy_vector(const AnyVector& y, const AnyVector& x);

void scale(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a);
void axpy(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a);
void axpby(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a, const AnyCoefficient& b);
void axpy_then_axpby(const AnyVector& y, const AnyVector& x, const AnyVector& z, const AnyCoefficient& a,
                     const AnyCoefficient& b, const AnyCoefficient& c);
Cell dot(const AnyVector& y, const AnyVector& x);
void dot(Cell* result, const AnyVector& y, const AnyVector& x);

}  // namespace detail
}  // namespace lafem
