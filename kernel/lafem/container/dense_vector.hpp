#pragma once

#include <lafem/container/any_vector.hpp>
#include <lafem/container/index_map.hpp>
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
  double value;  ///< The entry or, for DenseVector::max_abs(), its magnitude.
  Index index;   ///< The entry's place, counted from 0; -1 for an empty vector.
};

/// A dot product and a squared norm from one pass.
template <class V>
struct DotAndNorm {
  V dot;            ///< The dot product, with its first vector conjugated.
  double norm2sqr;  ///< The squared Euclidean norm of the vector that the operation names.
};

/// A vector of Half, BFloat16, float, double, std::complex or Fixed16 entries in one Context's memory.
///
/// Operations write to the receiver. Their vectors must have the same size and Context, and the output may
/// be the very same as an input but must not overlap it otherwise; if not, they throw ArgumentError before
/// writing. 16-bit entries are computed in float. Sums are taken in double, in an order that depends on the
/// size alone. An operation waits for the GPU only if it returns a value to the host, so most reductions have
/// a second form, which leaves the result in a Scalar. In the formulas, y is the receiver unless another is
/// named.
///
/// Some operations take x in another format. The pairs that are built are double with float, Half, BFloat16
/// and Fixed16; float with the last three; and their complex counterparts. Other pairs throw.
template <detail::VectorEntry T>
class DenseVector {
 public:
  /// The type in which single entries are read and set: T, but float or std::complex<float> for block fixed
  /// point.
  using value_type = detail::Plain<T>;

  /// Makes a vector of zeros or, given `uninitialized`, one whose entries are not set.
  DenseVector(const Context& context, Index size);
  DenseVector(const Context& context, Index size, Uninitialized);

  /// A copy of entries on the host.
  DenseVector(const Context& context, std::span<const value_type> entries);
  DenseVector(const Context& context, std::initializer_list<value_type> entries)
      : DenseVector(context, std::span(entries.begin(), entries.size())) {}

  /// A copy of plain numbers, for entries of a class type. Without it, clang would take {1} for a size.
  template <class N>
    requires(std::is_arithmetic_v<N> && std::is_class_v<value_type>)
  DenseVector(const Context& context, std::initializer_list<N> entries)
      : DenseVector(context, std::vector<value_type>(entries.begin(), entries.end())) {}

  /// Wraps the caller's memory, which must outlive the view. On a GPU it is device or pinned memory.
  static DenseVector view(const Context& context, T* entries, Index size)
    requires detail::Entry<T>;

  /// Moving leaves the source empty.
  DenseVector(DenseVector&& other) noexcept : context_(other.context_) { *this = std::move(other); }
  DenseVector& operator=(DenseVector&& other) & noexcept {
    context_ = other.context_;
    buffer_ = std::exchange(other.buffer_, {});
    scales_ = std::exchange(other.scales_, {});
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~DenseVector() = default;

  /// Returns a copy with memory of its own, in the same Context or in `target`.
  DenseVector clone() const { return clone(context_); }
  DenseVector clone(const Context& target) const;

  /// A copy in another format, rounded once.
  template <detail::VectorEntry U>
    requires detail::ConvertsTo<T, U>
  DenseVector<U> convert() const {
    DenseVector<U> result(context_, size_, uninitialized);
    result.copy(*this);
    return result;
  }

  /// A view of `count` entries from `first` on. It shares the memory, and keeps it alive. In Fixed16 it
  /// starts on a multiple of 32, and ends on one or at the end. As with a span, a view that is kept in a
  /// variable can write even if its source is const.
  DenseVector range(Index first, Index count) { return slice(first, count); }
  const DenseVector range(Index first, Index count) const { return slice(first, count); }

  /// The Context that holds the entries and runs the operations.
  const Context& context() const { return context_; }

  /// The number of entries; under MPI, of those that this rank holds.
  Index size() const { return size_; }

  /// The entries' address in the Context's memory.
  T* data()
    requires detail::Entry<T>
  {
    return buffer_.as<T>();
  }
  const T* data() const
    requires detail::Entry<T>
  {
    return buffer_.as<T>();
  }

  /// The entries of a vector on the CPU, without a copy. Throws ArgumentError on a GPU.
  std::span<T> span()
    requires detail::Entry<T>
  {
    return host_span();
  }
  std::span<const T> span() const
    requires detail::Entry<T>
  {
    return host_span();
  }

  /// Copies the entries to the host.
  std::vector<value_type> to_vector() const;

  /// Reads one entry, which waits. Throws ArgumentError if i is out of range.
  value_type get(Index i) const;

  /// Writes one entry; in Fixed16, that rounds its block anew. Throws ArgumentError if i is out of range.
  void set(Index i, value_type value);

  /// y = a, whatever y held.
  void fill(const Coefficient<Number<T>>& a);

  /// Draws each real number from (-1, 1) and rounds it. A seed gives the same numbers on every backend.
  void fill_random(std::uint64_t seed = 0);

  /// y = x, rounded once. x may have another format and another Context; a change of Context waits.
  template <detail::ConvertsTo<T> U>
  void copy(const DenseVector<U>& x) {
    detail::copy_vector(*this, x);
  }

  /// y = a x. NaN and Inf times zero are NaN.
  void scale(const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y += a x
  void axpy(const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y = a x + b y. With b = 0, y is overwritten whatever it held.
  void axpby(const DenseVector& x, const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b);

  /// z = a x + b y + c z, where z is the receiver. With c = 0, z is overwritten whatever it held.
  void axpbypcz(const DenseVector& x, const DenseVector& y, const Coefficient<Number<T>>& a,
                const Coefficient<Number<T>>& b, const Coefficient<Number<T>>& c);

  /// y += a x; then x = b z + c x, where c = 0 overwrites. y may be wider than x and z. x must lie apart from
  /// y.
  template <class U>
  void axpy_then_axpby(DenseVector<U>& x, const DenseVector<U>& z, const Coefficient<Number<T>>& a,
                       const Coefficient<Number<T>>& b, const Coefficient<Number<T>>& c) {
    detail::axpy_then_axpby(*this, x, z, a, b, c);
  }

  /// z += a x + b y; then y -= b w, where z is the receiver. y must lie apart from z.
  void two_axpys_then_axpy(const DenseVector& x, DenseVector& y, const DenseVector& w,
                           const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b);

  /// z_i = x_i y_i, where z is the receiver.
  void component_product(const DenseVector& x, const DenseVector& y);

  /// y_i = a / x_i
  void component_inverse(const DenseVector& x, const Coefficient<Number<T>>& a = 1);

  /// y_i = x_map(i). y may be the very same as x.
  void gather(const DenseVector& x, const IndexMap& map);

  /// y_i becomes the old y_map(i). Throws unless the map is a permutation.
  void permute(const IndexMap& map);

  /// y_map(i) += a x_i. What goes to one entry is summed in the map's order. y must lie apart from x.
  void scatter_add(const DenseVector& x, const IndexMap& map, const Coefficient<Number<T>>& a = 1);

  /// The sum of conj(y_i) x_i, where y is the receiver.
  Number<T> dot(const DenseVector& x) const;
  void dot(Scalar<Number<T>>& result, const DenseVector& x) const;

  /// The sum of all y_i.
  Number<T> sum() const;
  void sum(Scalar<Number<T>>& result) const;

  /// The Euclidean norm, free of overflow and underflow on the way.
  double norm2() const;
  void norm2(Scalar<double>& result) const;

  /// The sum of |y_i|^2, which is the square of the Euclidean norm.
  double norm2sqr() const;
  void norm2sqr(Scalar<double>& result) const;

  /// y += a x, and the new y.norm2() in the same pass, taken before rounding to a 16-bit format.
  double axpy_norm2(const DenseVector& x, const Coefficient<Number<T>>& a);
  void axpy_norm2(Scalar<double>& result, const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y += a x, and the new y.norm2sqr() in the same pass, taken before rounding to a 16-bit format.
  double axpy_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a);
  void axpy_norm2sqr(Scalar<double>& result, const DenseVector& x, const Coefficient<Number<T>>& a);

  /// y = a x + b y, and the new y.norm2sqr() in the same pass, taken before rounding to a 16-bit format.
  double axpby_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a,
                        const Coefficient<Number<T>>& b);
  void axpby_norm2sqr(Scalar<double>& result, const DenseVector& x, const Coefficient<Number<T>>& a,
                      const Coefficient<Number<T>>& b);

  /// y = a x + b y, and z.dot(y) of the new y in the same pass, taken before rounding to a 16-bit format.
  Number<T> axpby_dot(const DenseVector& x, const DenseVector& z, const Coefficient<Number<T>>& a,
                      const Coefficient<Number<T>>& b);
  void axpby_dot(Scalar<Number<T>>& result, const DenseVector& x, const DenseVector& z,
                 const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b);

  /// z += a x + b y; then y -= b w, where z is the receiver. The same pass gives u.dot(y) and y.norm2sqr() of
  /// the new y.
  DotAndNorm<Number<T>> two_axpys_then_axpy_dot(const DenseVector& x, DenseVector& y, const DenseVector& w,
                                                const DenseVector& u, const Coefficient<Number<T>>& a,
                                                const Coefficient<Number<T>>& b);
  void two_axpys_then_axpy_dot(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr, const DenseVector& x,
                               DenseVector& y, const DenseVector& w, const DenseVector& u,
                               const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b);

  /// The real part of dot(x).
  double real_dot(const DenseVector& x) const;
  void real_dot(Scalar<double>& result, const DenseVector& x) const;

  /// Gives y.dot(x) and y.norm2sqr() in one pass.
  DotAndNorm<Number<T>> dot_with_own_norm2sqr(const DenseVector& x) const;
  void dot_with_own_norm2sqr(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr, const DenseVector& x) const;

  /// Gives y.dot(x) and x.norm2sqr() in one pass.
  DotAndNorm<Number<T>> dot_with_other_norm2sqr(const DenseVector& x) const;
  void dot_with_other_norm2sqr(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr, const DenseVector& x) const;

  /// The sum of conj(x_i) d_i y_i, where d is the receiver.
  Number<T> triple_dot(const DenseVector& x, const DenseVector& y) const;
  void triple_dot(Scalar<Number<T>>& result, const DenseVector& x, const DenseVector& y) const;

  /// The sum of all |y_i|.
  double norm1() const;
  void norm1(Scalar<double>& result) const;

  /// The largest |y_i|, or NaN if an entry is NaN.
  double norm_max() const { return max_abs().value; }

  /// The least entry, where NaN counts as least of all. An empty vector gives {Inf, -1}.
  Extremum min() const
    requires(!detail::ComplexEntry<T>);

  /// The greatest entry, where NaN counts as greatest of all. An empty vector gives {-Inf, -1}.
  Extremum max() const
    requires(!detail::ComplexEntry<T>);

  /// The largest |y_i|, where NaN counts as largest of all. An empty vector gives {0, -1}.
  Extremum max_abs() const;

  /// y = a x, for an x in another format.
  template <class U>
  void scale(const DenseVector<U>& x, const Coefficient<Number<T>>& a) {
    detail::scale(*this, x, a);
  }

  /// y += a x, for an x in a narrower format.
  template <class U>
  void axpy(const DenseVector<U>& x, const Coefficient<Number<T>>& a) {
    detail::axpy(*this, x, a);
  }

  /// y = a x + b y, for an x in a narrower format.
  template <class U>
  void axpby(const DenseVector<U>& x, const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b) {
    detail::axpby(*this, x, a, b);
  }

  /// The sum of conj(y_i) x_i, for an x in another format.
  template <class U>
  Number<T> dot(const DenseVector<U>& x) const {
    return detail::from_cell<Number<T>>(detail::dot(*this, x));
  }
  template <class U>
  void dot(Scalar<Number<T>>& result, const DenseVector<U>& x) const {
    detail::dot(detail::Scalars::cell("dot", context_, result), *this, x);
  }

 private:
  friend detail::Containers;
  template <class U>
  friend detail::VectorView detail::view_of(const DenseVector<U>& x);

  DenseVector(const Context& context, detail::Buffer buffer, Index size, detail::Buffer scales = {})
      : context_(context), buffer_(std::move(buffer)), scales_(std::move(scales)), size_(size) {}

  DenseVector slice(Index first, Index count) const;
  std::span<T> host_span() const;

  Context context_;
  detail::Buffer buffer_;
  detail::Buffer scales_;  // of Fixed16
  Index size_ = 0;
};

}  // namespace lafem
