#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/axpy_norm.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/max_abs.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sum.hpp>
#include <lafem/container/call.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace arch = detail::arch;
using detail::Call;
using detail::Cell;
using detail::Entry;
using detail::fail;
using detail::view_of;

void detail::copy_vector(const Context& target, const VectorView& y, const Context& source,
                         const VectorView& x) {
  if (target == source) {
    arch::copy(*device_of(target), y, x);
    return;
  }
  if (x.size != y.size) fail_sizes("copy", x.size, y.size);
  if (x.format != y.format) {
    const Buffer crossed = copy_to(target, source, x.data, x.bytes());
    arch::copy(*device_of(target), y, {crossed.data(), x.size, x.format});
  } else if (x.data != y.data) {
    if (overlap(x, y)) fail_overlap("copy");
    copy_between(*device_of(target), y.data, *device_of(source), x.data, x.bytes());
  }
}

template <Entry T>
DenseVector<T>::DenseVector(const Context& context, Index size, Uninitialized /*tag*/)
    : DenseVector(context, detail::Buffer(context, size, sizeof(T)), size) {}

template <Entry T>
DenseVector<T>::DenseVector(const Context& context, Index size) : DenseVector(context, size, uninitialized) {
  detail::device_of(context)->set_bytes(data(), 0, view_of(*this).bytes());
}

template <Entry T>
DenseVector<T>::DenseVector(const Context& context, std::span<const T> entries)
    : DenseVector(context, std::ssize(entries), uninitialized) {
  detail::device_of(context)->copy_and_wait(data(), entries.data(), view_of(*this).bytes());
}

template <Entry T>
DenseVector<T> DenseVector<T>::view(const Context& context, T* entries, Index size) {
  return {context, detail::Buffer::borrow(context, entries, size, alignof(T)), size};
}

template <Entry T>
DenseVector<T> DenseVector<T>::clone(const Context& target) const {
  return {target, detail::copy_to(target, context_, data(), view_of(*this).bytes()), size_};
}

template <Entry T>
DenseVector<T> DenseVector<T>::slice(Index first, Index count) const {
  if (first < 0 || count < 0 || count > size_ - first) {
    fail("range: {} entries from {} on do not lie in a vector of size {}", count, first, size_);
  }
  return {context_, buffer_.from(first * Index{sizeof(T)}), count};
}

template <Entry T>
std::span<T> DenseVector<T>::host_span() const {
  if (context_.backend() != Backend::generic) fail("span: the vector is on a GPU; to_vector() downloads it");
  return {buffer_.as<T>(), static_cast<std::size_t>(size_)};
}

template <Entry T>
std::vector<T> DenseVector<T>::to_vector() const {
  std::vector<T> entries(size_);
  detail::device_of(context_)->copy_and_wait(entries.data(), data(), view_of(*this).bytes());
  return entries;
}

template <Entry T>
T DenseVector<T>::get(Index i) const {
  if (i < 0 || i >= size_) fail("get: index {} is outside a vector of size {}", i, size_);
  T value{};
  detail::device_of(context_)->copy_and_wait(&value, data() + i, sizeof(T));
  return value;
}

template <Entry T>
void DenseVector<T>::set(Index i, T value) {
  if (i < 0 || i >= size_) fail("set: index {} is outside a vector of size {}", i, size_);
  detail::device_of(context_)->copy(data() + i, &value, sizeof(T));
}

template <Entry T>
void DenseVector<T>::fill(const Coefficient<Number<T>>& a) {
  Call("fill", context_).queue<arch::fill>(*this, a);
}

template <Entry T>
void DenseVector<T>::fill_random(std::uint64_t seed) {
  arch::fill_random(*detail::device_of(context_), view_of(*this), seed);
}

template <Entry T>
void DenseVector<T>::scale(const DenseVector& x, const Coefficient<Number<T>>& a) {
  Call("scale", context_).queue<arch::scale>(*this, x, a);
}

template <Entry T>
void DenseVector<T>::axpy(const DenseVector& x, const Coefficient<Number<T>>& a) {
  Call("axpy", context_).queue<arch::axpy>(*this, x, a);
}

template <Entry T>
void DenseVector<T>::axpby(const DenseVector& x, const Coefficient<Number<T>>& a,
                           const Coefficient<Number<T>>& b) {
  Call("axpby", context_).queue<arch::axpby>(*this, x, a, b);
}

template <Entry T>
Number<T> DenseVector<T>::dot(const DenseVector& x) const {
  return detail::from_cell<Number<T>>(Call("dot", context_).wait<arch::dot>(*this, x));
}

template <Entry T>
void DenseVector<T>::dot(Scalar<Number<T>>& result, const DenseVector& x) const {
  Call("dot", context_).queue<arch::dot>(result, *this, x);
}

template <Entry T>
Number<T> DenseVector<T>::sum() const {
  return detail::from_cell<Number<T>>(Call("sum", context_).wait<arch::sum>(*this));
}

template <Entry T>
void DenseVector<T>::sum(Scalar<Number<T>>& result) const {
  Call("sum", context_).queue<arch::sum>(result, *this);
}

template <Entry T>
double DenseVector<T>::norm2() const {
  return Call("norm2", context_).wait<arch::norm2>(*this).re;
}

template <Entry T>
void DenseVector<T>::norm2(Scalar<double>& result) const {
  Call("norm2", context_).queue<arch::norm2>(result, *this);
}

template <Entry T>
double DenseVector<T>::norm2sqr() const {
  return Call("norm2sqr", context_).wait<arch::norm2sqr>(*this).re;
}

template <Entry T>
void DenseVector<T>::norm2sqr(Scalar<double>& result) const {
  Call("norm2sqr", context_).queue<arch::norm2sqr>(result, *this);
}

template <Entry T>
double DenseVector<T>::axpy_norm2(const DenseVector& x, const Coefficient<Number<T>>& a) {
  return Call("axpy_norm2", context_).wait<arch::axpy_norm2>(*this, x, a).re;
}

template <Entry T>
void DenseVector<T>::axpy_norm2(Scalar<double>& result, const DenseVector& x,
                                const Coefficient<Number<T>>& a) {
  Call("axpy_norm2", context_).queue<arch::axpy_norm2>(result, *this, x, a);
}

template <Entry T>
double DenseVector<T>::axpy_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a) {
  return Call("axpy_norm2sqr", context_).wait<arch::axpy_norm2sqr>(*this, x, a).re;
}

template <Entry T>
void DenseVector<T>::axpy_norm2sqr(Scalar<double>& result, const DenseVector& x,
                                   const Coefficient<Number<T>>& a) {
  Call("axpy_norm2sqr", context_).queue<arch::axpy_norm2sqr>(result, *this, x, a);
}

template <Entry T>
Extremum DenseVector<T>::max_abs() const {
  if (size_ == 0) return {0, -1};
  const Cell peak = Call("max_abs", context_).wait<arch::max_abs>(*this);
  return {peak.re, static_cast<Index>(peak.im)};
}

template class DenseVector<Half>;
template class DenseVector<BFloat16>;
template class DenseVector<float>;
template class DenseVector<double>;
template class DenseVector<std::complex<float>>;
template class DenseVector<std::complex<double>>;

}  // namespace lafem
