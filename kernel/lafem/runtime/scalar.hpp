#pragma once

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/factor.hpp>
#include <lafem/scalar/entry.hpp>

#include <complex>
#include <concepts>

namespace lafem {
namespace detail {

template <class V>
concept DoublePrecision = OneOf<V, double, std::complex<double>>;

inline Cell to_cell(std::complex<double> value) { return {value.real(), value.imag()}; }

template <DoublePrecision V>
V from_cell(Cell cell) {
  if constexpr (ComplexEntry<V>) return {cell.re, cell.im};
  else return cell.re;
}

/// The library's way into Scalar and Coefficient.
struct Scalars;

}  // namespace detail

template <detail::DoublePrecision V>
class Coefficient;

/// A double or std::complex<double> in a Context's memory. A reduction can leave its result here and
/// later operations can take it as a coefficient, all without waiting for the GPU.
template <detail::DoublePrecision V = double>
class Scalar {
 public:
  /// Allocates one number in the Context, and sets it to `value`.
  explicit Scalar(const Context& context, V value = {});

  /// Moving hands the memory over; using the source then throws.
  Scalar(Scalar&&) noexcept = default;
  Scalar& operator=(Scalar&&) noexcept = default;

  /// The Context that holds the number.
  const Context& context() const { return context_; }

  /// Waits for the operations that are queued, and returns the number.
  V get() const;

  /// Overwrites the number, after the operations that are queued have read it.
  void set(V value);

  /// The coefficient -s, which is evaluated when its operation runs.
  friend Coefficient<V> operator-(const Scalar& s) { return -Coefficient<V>(s); }

  /// The coefficient number * s, which is evaluated when its operation runs.
  friend Coefficient<V> operator*(V number, const Scalar& s) { return number * Coefficient<V>(s); }

  /// The coefficient c / s. Throws ArgumentError if c is a quotient already.
  friend Coefficient<V> operator/(const Coefficient<V>& c, const Scalar& s) { return s.divide(c); }

 private:
  friend detail::Scalars;
  template <detail::DoublePrecision>
  friend class Coefficient;

  detail::Cell* cell() const;
  Coefficient<V> divide(const Coefficient<V>& dividend) const;

  Context context_;
  detail::Buffer cell_;
};

/// The factor of an operation: a number, a Scalar, or number * Scalar / Scalar with any part left out,
/// such as `-rho / pq`. It refers to its Scalars, which are read when the operation runs.
template <detail::DoublePrecision V>
class Coefficient {
 public:
  /// A number on the host converts, and is copied.
  template <std::convertible_to<V> N>
  Coefficient(const N& number) : factor_{detail::to_cell(V(number))} {}

  /// A Scalar converts, and must outlive the Coefficient.
  template <detail::ConvertsTo<V> W>
  Coefficient(const Scalar<W>& scalar) : factor_{{1, 0}, scalar.cell()}, context_(&scalar.context()) {}

  /// A real coefficient converts to a complex one.
  template <detail::ConvertsTo<V> W>
  Coefficient(const Coefficient<W>& other) : factor_(other.factor_), context_(other.context_) {}

  /// The coefficient with the opposite sign.
  friend Coefficient operator-(const Coefficient& c) { return V(-1) * c; }

  /// The coefficient with its constant factor multiplied by `number`.
  friend Coefficient operator*(V number, Coefficient c) {
    c.factor_.constant =
        detail::to_cell(number * detail::from_cell<std::complex<double>>(c.factor_.constant));
    return c;
  }

 private:
  friend detail::Scalars;
  friend Scalar<V>;
  template <detail::DoublePrecision>
  friend class Coefficient;

  detail::Factor factor_;
  const Context* context_ = nullptr;  // of its Scalars, if it has any
};

struct detail::Scalars {
  template <class V>
  static Cell* cell(const char* operation, const Context& context, const Scalar<V>& scalar) {
    common_device(operation, context, scalar.context());
    return scalar.cell();
  }

  template <class V>
  static const Factor& factor(const char* operation, const Context& context, const Coefficient<V>& c) {
    if (c.context_ != nullptr) common_device(operation, context, *c.context_);
    return c.factor_;
  }
};

}  // namespace lafem
