#pragma once

#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/context.hpp>
#include <lafem/runtime/scalar.hpp>
#include <lafem/scalar/entry.hpp>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace lafem {

/// A value and the first index that has it.
struct Extremum {
  double value;
  Index index;
};

template <detail::Entry T>
class DenseVector;

namespace detail {

template <class T>
VectorView view_of(const DenseVector<T>& x) {
  return {const_cast<T*>(x.data()), x.size(), format_of<T>};
}

/// The library's way into its containers.
struct Containers;

/// y = x, between any two formats and contexts.
void copy_vector(const Context& target, const VectorView& y, const Context& source, const VectorView& x);

}  // namespace detail

/// A vector of Half, BFloat16, float, double or std::complex entries in one Context's memory.
///
/// Operations write to the receiver. Their vectors must have the same size and Context, and the output may
/// be the very same as an input but must not overlap it otherwise; if not, they throw ArgumentError before
/// writing. 16-bit entries are computed in float. Sums are taken in double, in an order that depends on the
/// size alone. An operation waits for the GPU only if it returns a value to the host.
template <detail::Entry T>
class DenseVector {
 public:
  using value_type = T;

  /// Zeros.
  DenseVector(const Context& context, Index size);
  DenseVector(const Context& context, Index size, Uninitialized);

  /// A copy of entries on the host.
  DenseVector(const Context& context, std::span<const T> entries);
  DenseVector(const Context& context, std::initializer_list<T> entries)
      : DenseVector(context, std::span(entries.begin(), entries.size())) {}

  /// Wraps the caller's memory, which must outlive the view. On a GPU it is device or pinned memory.
  static DenseVector view(const Context& context, T* entries, Index size);

  /// Moving leaves the source empty.
  DenseVector(DenseVector&& other) noexcept
      : DenseVector(other.context_, std::move(other.buffer_), std::exchange(other.size_, 0)) {}
  DenseVector& operator=(DenseVector&& other) & noexcept {
    context_ = other.context_;
    buffer_ = std::exchange(other.buffer_, {});
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~DenseVector() = default;

  DenseVector clone() const { return clone(context_); }
  DenseVector clone(const Context& target) const;

  /// A copy in another format, rounded once.
  template <detail::Entry U>
    requires detail::ConvertsTo<T, U>
  DenseVector<U> convert() const {
    DenseVector<U> result(context_, size_, uninitialized);
    result.copy(*this);
    return result;
  }

  /// A view of `count` entries from `first` on. It shares the memory, and keeps it alive.
  DenseVector range(Index first, Index count) { return slice(first, count); }
  const DenseVector range(Index first, Index count) const { return slice(first, count); }

  const Context& context() const { return context_; }
  Index size() const { return size_; }

  /// The entries' address in the Context's memory.
  T* data() { return buffer_.as<T>(); }
  const T* data() const { return buffer_.as<T>(); }

  /// The entries themselves. Throws on a GPU.
  std::span<T> span() { return host_span(); }
  std::span<const T> span() const { return host_span(); }

  std::vector<T> to_vector() const;
  T get(Index i) const;
  void set(Index i, T value);

  /// y = a, whatever y held.
  void fill(const Coefficient<Number<T>>& a);

  /// Draws each real number from (-1, 1) and rounds it. A seed gives the same numbers on every backend.
  void fill_random(std::uint64_t seed = 0);

  /// y = x, rounded once. x may have another format and another Context; a change of Context waits.
  template <detail::ConvertsTo<T> U>
  void copy(const DenseVector<U>& x) {
    detail::copy_vector(context_, detail::view_of(*this), x.context(), detail::view_of(x));
  }

  /// y = a x. NaN and Inf times zero are NaN.
  void scale(const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y += a x
  void axpy(const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y = a x + b y. With b = 0, y is overwritten whatever it held.
  void axpby(const DenseVector& x, const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b);

  // Each reduction either returns its result, or leaves it in a Scalar without waiting.

  /// The sum of conj(y_i) x_i, where y is the receiver.
  Number<T> dot(const DenseVector& x) const;
  void dot(Scalar<Number<T>>& result, const DenseVector& x) const;

  Number<T> sum() const;
  void sum(Scalar<Number<T>>& result) const;

  /// The Euclidean norm, free of overflow and underflow on the way.
  double norm2() const;
  void norm2(Scalar<double>& result) const;

  /// Its square.
  double norm2sqr() const;
  void norm2sqr(Scalar<double>& result) const;

  /// y += a x, and the new norm2 or norm2sqr in the same pass, taken before rounding to a 16-bit format.
  double axpy_norm2(const DenseVector& x, const Coefficient<Number<T>>& a);
  void axpy_norm2(Scalar<double>& result, const DenseVector& x, const Coefficient<Number<T>>& a);
  double axpy_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a);
  void axpy_norm2sqr(Scalar<double>& result, const DenseVector& x, const Coefficient<Number<T>>& a);

  /// The largest |y_i|, where NaN counts as largest of all. An empty vector gives {0, -1}.
  Extremum max_abs() const;

 private:
  friend detail::Containers;

  DenseVector(const Context& context, detail::Buffer buffer, Index size)
      : context_(context), buffer_(std::move(buffer)), size_(size) {}

  DenseVector slice(Index first, Index count) const;
  std::span<T> host_span() const;

  Context context_;
  detail::Buffer buffer_;
  Index size_;
};

}  // namespace lafem
