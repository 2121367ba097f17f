#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpby_reduce.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/axpy_norm.hpp>
#include <lafem/arch/component.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/dot_variants.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sum.hpp>
#include <lafem/arch/three_term.hpp>
#include <lafem/container/call.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace arch = detail::arch;
using detail::Call;
using detail::Cell;
using detail::fail;
using detail::from_cell;
using detail::results_of;
using detail::run_in;
using detail::VectorEntry;
using detail::view_of;

namespace {

template <class T>
DotAndNorm<Number<T>> dot_and_norm(const std::array<Cell, 2>& cells) {
  return {from_cell<Number<T>>(cells[0]), cells[1].re};
}

/// The loops find no index if all entries are infinitely bad, and the first then has it.
Extremum extremum(Cell cell, const Context& context, Index size) {
  return {cell.re, cell.im < 0 && detail::total(context, size) > 0 ? 0 : static_cast<Index>(cell.im)};
}

/// The block of a Fixed16 vector that holds entry i.
template <class T>
DenseVector<T> block_around(DenseVector<T>& x, Index i) {
  const Index first = i - i % detail::fixed_block;
  return x.range(first, detail::smaller<Index>(detail::fixed_block, x.size() - first));
}

}  // namespace

template <VectorEntry T>
DenseVector<T>::DenseVector(const Context& context, Index size, Uninitialized /*tag*/)
    : DenseVector(
          context, detail::Buffer(context, detail::stored_entries(size, detail::format_of<T>), sizeof(T)),
          size, detail::Buffer(context, detail::scale_count(size, detail::format_of<T>), sizeof(float))) {}

template <VectorEntry T>
DenseVector<T>::DenseVector(const Context& context, Index size) : DenseVector(context, size, uninitialized) {
  if constexpr (detail::is_fixed<T>) fill(0);
  else detail::device_of(context)->set_bytes(data(), 0, view_of(*this).bytes());
}

template <VectorEntry T>
DenseVector<T>::DenseVector(const Context& context, std::span<const value_type> entries)
    : DenseVector(context, std::ssize(entries), uninitialized) {
  if constexpr (detail::is_fixed<T>) copy(DenseVector<value_type>(context, entries));
  else detail::device_of(context)->copy_and_wait(data(), entries.data(), view_of(*this).bytes());
}

template <VectorEntry T>
DenseVector<T> DenseVector<T>::view(const Context& context, T* entries, Index size)
  requires detail::Entry<T>
{
  return {context, detail::Buffer::borrow(context, entries, size, alignof(T)), size};
}

template <VectorEntry T>
DenseVector<T> DenseVector<T>::clone(const Context& target) const {
  DenseVector result(target, size_, uninitialized);
  result.copy(*this);
  return result;
}

template <VectorEntry T>
DenseVector<T> DenseVector<T>::slice(Index first, Index count) const {
  if (first < 0 || count < 0 || count > size_ - first) {
    fail("range: {} entries from {} on do not lie in a vector of size {}", count, first, size_);
  }
  constexpr Index block = detail::is_fixed<T> ? detail::fixed_block : 1;
  if (first % block != 0 || (count % block != 0 && first + count != size_)) {
    fail("range: {} entries from {} on cut through a block; Fixed16 has blocks of {}", count, first, block);
  }
  return detail::Containers::cut(*this, first, count);
}

template <VectorEntry T>
std::span<T> DenseVector<T>::host_span() const {
  if (context_.backend() != Backend::generic) fail("span: the vector is on a GPU; to_vector() downloads it");
  return {buffer_.as<T>(), static_cast<std::size_t>(size_)};
}

template <VectorEntry T>
auto DenseVector<T>::to_vector() const -> std::vector<value_type> {
  std::vector<value_type> entries(size_);
  DenseVector<value_type>::view(Context(Backend::generic), entries.data(), size_).copy(*this);
  return entries;
}

template <VectorEntry T>
auto DenseVector<T>::get(Index i) const -> value_type {
  if (i < 0 || i >= size_) fail("get: index {} is outside a vector of size {}", i, size_);
  if constexpr (detail::is_fixed<T>) {
    DenseVector all = slice(0, size_);
    return block_around(all, i).to_vector()[i % detail::fixed_block];
  } else {
    T value{};
    detail::device_of(context_)->copy_and_wait(&value, data() + i, sizeof(T));
    return value;
  }
}

template <VectorEntry T>
void DenseVector<T>::set(Index i, value_type value) {
  if (i < 0 || i >= size_) fail("set: index {} is outside a vector of size {}", i, size_);
  if constexpr (detail::is_fixed<T>) {
    DenseVector block = block_around(*this, i);
    auto plain = block.template convert<value_type>();
    plain.set(i % detail::fixed_block, value);
    block.copy(plain);
  } else {
    detail::device_of(context_)->copy(data() + i, &value, sizeof(T));
  }
}

template <VectorEntry T>
void DenseVector<T>::fill(const Coefficient<Number<T>>& a) {
  Call("fill", context_).queue<arch::fill>(*this, a);
}

template <VectorEntry T>
void DenseVector<T>::fill_random(std::uint64_t seed) {
  arch::fill_random(context_, view_of(*this), seed);
}

template <VectorEntry T>
void DenseVector<T>::scale(const DenseVector& x, const Coefficient<Number<T>>& a) {
  Call("scale", context_).queue<arch::scale>(*this, x, a);
}

template <VectorEntry T>
void DenseVector<T>::axpy(const DenseVector& x, const Coefficient<Number<T>>& a) {
  Call("axpy", context_).queue<arch::axpy>(*this, x, a);
}

template <VectorEntry T>
void DenseVector<T>::axpby(const DenseVector& x, const Coefficient<Number<T>>& a,
                           const Coefficient<Number<T>>& b) {
  Call("axpby", context_).queue<arch::axpby>(*this, x, a, b);
}

template <VectorEntry T>
Number<T> DenseVector<T>::dot(const DenseVector& x) const {
  return from_cell<Number<T>>(Call("dot", context_).wait<arch::dot>(*this, x));
}

template <VectorEntry T>
void DenseVector<T>::dot(Scalar<Number<T>>& result, const DenseVector& x) const {
  Call("dot", context_).queue<arch::dot>(result, *this, x);
}

template <VectorEntry T>
Number<T> DenseVector<T>::sum() const {
  return from_cell<Number<T>>(Call("sum", context_).wait<arch::sum>(*this));
}

template <VectorEntry T>
void DenseVector<T>::sum(Scalar<Number<T>>& result) const {
  Call("sum", context_).queue<arch::sum>(result, *this);
}

template <VectorEntry T>
double DenseVector<T>::norm2() const {
  return Call("norm2", context_).wait<arch::norm2>(*this).re;
}

template <VectorEntry T>
void DenseVector<T>::norm2(Scalar<double>& result) const {
  Call("norm2", context_).queue<arch::norm2>(result, *this);
}

template <VectorEntry T>
double DenseVector<T>::norm2sqr() const {
  return Call("norm2sqr", context_).wait<arch::norm2sqr>(*this).re;
}

template <VectorEntry T>
void DenseVector<T>::norm2sqr(Scalar<double>& result) const {
  Call("norm2sqr", context_).queue<arch::norm2sqr>(result, *this);
}

template <VectorEntry T>
double DenseVector<T>::axpy_norm2(const DenseVector& x, const Coefficient<Number<T>>& a) {
  return Call("axpy_norm2", context_).wait<arch::axpy_norm2>(*this, x, a).re;
}

template <VectorEntry T>
void DenseVector<T>::axpy_norm2(Scalar<double>& result, const DenseVector& x,
                                const Coefficient<Number<T>>& a) {
  Call("axpy_norm2", context_).queue<arch::axpy_norm2>(result, *this, x, a);
}

template <VectorEntry T>
double DenseVector<T>::axpy_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a) {
  return Call("axpy_norm2sqr", context_).wait<arch::axpy_norm2sqr>(*this, x, a).re;
}

template <VectorEntry T>
void DenseVector<T>::axpy_norm2sqr(Scalar<double>& result, const DenseVector& x,
                                   const Coefficient<Number<T>>& a) {
  Call("axpy_norm2sqr", context_).queue<arch::axpy_norm2sqr>(result, *this, x, a);
}

template <VectorEntry T>
void DenseVector<T>::axpbypcz(const DenseVector& x, const DenseVector& y, const Coefficient<Number<T>>& a,
                              const Coefficient<Number<T>>& b, const Coefficient<Number<T>>& c) {
  run_in<arch::Axpbypcz>(context_, a, x, b, y, c, *this);
}

template <VectorEntry T>
void DenseVector<T>::two_axpys_then_axpy(const DenseVector& x, DenseVector& y, const DenseVector& w,
                                         const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b) {
  run_in<arch::TwoAxpysThenAxpy>(context_, *this, a, x, b, y, w);
}

template <VectorEntry T>
void DenseVector<T>::component_product(const DenseVector& x, const DenseVector& y) {
  run_in<arch::ComponentProduct>(context_, x, y, *this);
}

template <VectorEntry T>
void DenseVector<T>::component_inverse(const DenseVector& x, const Coefficient<Number<T>>& a) {
  run_in<arch::ComponentInverse>(context_, a, x, *this);
}

template <VectorEntry T>
void DenseVector<T>::gather(const DenseVector& x, const IndexMap& map) {
  Call("gather", context_).queue<arch::gather>(*this, x, map);
}

template <VectorEntry T>
void DenseVector<T>::permute(const IndexMap& map) {
  if (!map.is_permutation())
    fail("permute: the map of {} indices into {} entries is not a permutation", map.size(), map.extent());
  gather(*this, map);
}

template <VectorEntry T>
void DenseVector<T>::scatter_add(const DenseVector& x, const IndexMap& map, const Coefficient<Number<T>>& a) {
  Call("scatter_add", context_).queue<arch::scatter_add>(*this, x, map, a);
}

template <VectorEntry T>
double DenseVector<T>::axpby_norm2sqr(const DenseVector& x, const Coefficient<Number<T>>& a,
                                      const Coefficient<Number<T>>& b) {
  return results_of<arch::AxpbyNorm2Sqr>(context_, a, x, b, *this)[0].re;
}

template <VectorEntry T>
void DenseVector<T>::axpby_norm2sqr(Scalar<double>& result, const DenseVector& x,
                                    const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b) {
  run_in<arch::AxpbyNorm2Sqr>(context_, a, x, b, *this, result);
}

template <VectorEntry T>
Number<T> DenseVector<T>::axpby_dot(const DenseVector& x, const DenseVector& z,
                                    const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b) {
  return from_cell<Number<T>>(results_of<arch::AxpbyDot>(context_, a, x, b, *this, z)[0]);
}

template <VectorEntry T>
void DenseVector<T>::axpby_dot(Scalar<Number<T>>& result, const DenseVector& x, const DenseVector& z,
                               const Coefficient<Number<T>>& a, const Coefficient<Number<T>>& b) {
  run_in<arch::AxpbyDot>(context_, a, x, b, *this, z, result);
}

template <VectorEntry T>
DotAndNorm<Number<T>> DenseVector<T>::two_axpys_then_axpy_dot(const DenseVector& x, DenseVector& y,
                                                              const DenseVector& w, const DenseVector& u,
                                                              const Coefficient<Number<T>>& a,
                                                              const Coefficient<Number<T>>& b) {
  return dot_and_norm<T>(results_of<arch::TwoAxpysThenAxpyDot, 2>(context_, *this, a, x, b, y, w, u));
}

template <VectorEntry T>
void DenseVector<T>::two_axpys_then_axpy_dot(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr,
                                             const DenseVector& x, DenseVector& y, const DenseVector& w,
                                             const DenseVector& u, const Coefficient<Number<T>>& a,
                                             const Coefficient<Number<T>>& b) {
  run_in<arch::TwoAxpysThenAxpyDot>(context_, *this, a, x, b, y, w, u, dot, norm2sqr);
}

template <VectorEntry T>
double DenseVector<T>::real_dot(const DenseVector& x) const {
  return results_of<arch::RealDot>(context_, *this, x)[0].re;
}

template <VectorEntry T>
void DenseVector<T>::real_dot(Scalar<double>& result, const DenseVector& x) const {
  run_in<arch::RealDot>(context_, *this, x, result);
}

template <VectorEntry T>
DotAndNorm<Number<T>> DenseVector<T>::dot_with_own_norm2sqr(const DenseVector& x) const {
  return dot_and_norm<T>(results_of<arch::DotNorm2Sqr<true>, 2>(context_, *this, x));
}

template <VectorEntry T>
void DenseVector<T>::dot_with_own_norm2sqr(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr,
                                           const DenseVector& x) const {
  run_in<arch::DotNorm2Sqr<true>>(context_, *this, x, dot, norm2sqr);
}

template <VectorEntry T>
DotAndNorm<Number<T>> DenseVector<T>::dot_with_other_norm2sqr(const DenseVector& x) const {
  return dot_and_norm<T>(results_of<arch::DotNorm2Sqr<false>, 2>(context_, *this, x));
}

template <VectorEntry T>
void DenseVector<T>::dot_with_other_norm2sqr(Scalar<Number<T>>& dot, Scalar<double>& norm2sqr,
                                             const DenseVector& x) const {
  run_in<arch::DotNorm2Sqr<false>>(context_, *this, x, dot, norm2sqr);
}

template <VectorEntry T>
Number<T> DenseVector<T>::triple_dot(const DenseVector& x, const DenseVector& y) const {
  return from_cell<Number<T>>(results_of<arch::TripleDot>(context_, x, *this, y)[0]);
}

template <VectorEntry T>
void DenseVector<T>::triple_dot(Scalar<Number<T>>& result, const DenseVector& x, const DenseVector& y) const {
  run_in<arch::TripleDot>(context_, x, *this, y, result);
}

template <VectorEntry T>
double DenseVector<T>::norm1() const {
  return results_of<arch::Norm1>(context_, *this)[0].re;
}

template <VectorEntry T>
void DenseVector<T>::norm1(Scalar<double>& result) const {
  run_in<arch::Norm1>(context_, *this, result);
}

template <VectorEntry T>
Extremum DenseVector<T>::min() const
  requires(!detail::ComplexEntry<T>)
{
  return extremum(results_of<arch::FindExtreme<-1>>(context_, Index{0}, *this)[0], context_, size_);
}

template <VectorEntry T>
Extremum DenseVector<T>::max() const
  requires(!detail::ComplexEntry<T>)
{
  return extremum(results_of<arch::FindExtreme<1>>(context_, Index{0}, *this)[0], context_, size_);
}

template <VectorEntry T>
Extremum DenseVector<T>::max_abs() const {
  const Cell peak = Call("max_abs", context_).wait<arch::max_abs>(*this);
  return {peak.re, peak.re == 0 && detail::total(context_, size_) == 0 ? -1 : static_cast<Index>(peak.im)};
}

template class DenseVector<Fixed16>;
template class DenseVector<ComplexFixed16>;
template class DenseVector<Half>;
template class DenseVector<BFloat16>;
template class DenseVector<float>;
template class DenseVector<double>;
template class DenseVector<std::complex<float>>;
template class DenseVector<std::complex<double>>;

}  // namespace lafem
